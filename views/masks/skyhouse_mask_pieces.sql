-- Masks JSON that is split so that each piece begins with a string and ends with the name of the next. A tag's key is the string before its value.
-- ClickHouse copies a column for each mention in a branch of an if, so each branch names the piece only once.
CREATE FUNCTION skyhouse_mask_pieces AS (pieces, masks) ->
    arrayMap(
        (piece, rest, field, tag_name) -> multiIf(
            match(field, tupleElement(masks, 7)),
            piece,
            field = 'value' AND NOT startsWith(piece, '"') AND match(tag_name, tupleElement(masks, 2)),
            concat(skyhouse_hide(skyhouse_leading_string(piece), tag_name, tupleElement(masks, 9)), rest),
            match(skyhouse_leading_string(piece), tupleElement(masks, 3)),
            concat(skyhouse_bare_quotes(substring(toJSONString(skyhouse_mask_text(skyhouse_leading_string(piece), masks)), 2, -1)), rest),
            piece
        ),
        pieces,
        arrayMap(piece -> substring(piece, position(piece, '"')), pieces),
        arrayShiftRight(arrayMap(piece -> substringIndex(piece, '"', -1), pieces), 1),
        arrayShiftRight(arrayMap(piece -> if(endsWith(piece, '"value'), skyhouse_leading_string(piece), ''), pieces), 1)
    )
