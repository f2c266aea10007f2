-- Whether a rule may apply to bytes that could not be decoded. They have no fields to mask, so they are withheld whole.
-- They are searched as they are, and as lines with the escapes of JSON undone.
CREATE FUNCTION skyhouse_needs_masks AS (bytes, masks) ->
    match(
        concat(bytes, '\n', decodeXMLComponent(replaceRegexpAll(
            replaceRegexpAll(replaceRegexpAll(skyhouse_bare_quotes(bytes), $re$[\x00-\x1f"]|\\[bfnrt]$re$, '\n'), $re$\\u(\w{4})$re$, '&#x\\1;'),
            $re$\\$re$, ''
        ))),
        concat('(?m)', tupleElement(masks, 2), '|', tupleElement(masks, 12), '|', tupleElement(masks, 13))
    )
