-- Applies both kinds of rule to the value of a tag.
CREATE FUNCTION skyhouse_mask_tag AS (tag_key, tag_value, masks) ->
    if(tag_value != '' AND match(tag_key, tupleElement(masks, 2)), skyhouse_hide(tag_value, tag_key, tupleElement(masks, 9)), skyhouse_mask_text(tag_value, masks))
