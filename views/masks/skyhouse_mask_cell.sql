-- Masks a stored text. Few have a match, and the others are not taken apart.
CREATE FUNCTION skyhouse_mask_cell AS (stored_text, masks) ->
    if(match(stored_text, tupleElement(masks, 13)), skyhouse_mask_text(stored_text, masks), stored_text)
