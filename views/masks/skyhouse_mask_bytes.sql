-- Bytes that could not be decoded have no fields to mask, so they go whole.
CREATE FUNCTION skyhouse_mask_bytes AS (undecoded, masks) ->
    if(skyhouse_needs_masks(undecoded, masks), '', undecoded)
