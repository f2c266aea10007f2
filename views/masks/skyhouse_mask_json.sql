-- Masks the strings of compact JSON, as the user sees them. It is split so that each piece begins with a string
-- and ends with the name of the next. A tag's key is the string before its value.
CREATE FUNCTION skyhouse_mask_json AS (document, masks) ->
    replaceAll(replaceAll(arrayMap(
        pieces -> arrayMap(
            strings -> arrayStringConcat(
                arrayMap(
                    (piece, string, field, string_before) -> if(
                        NOT match(field, tupleElement(masks, 7))
                            AND (match(string, tupleElement(masks, 3)) OR (field = 'value' AND match(string_before, tupleElement(masks, 2)))),
                        concat(
                            skyhouse_bare_quotes(substring(toJSONString(skyhouse_mask_tag(if(field = 'value', string_before, ''), string, masks)), 2, -1)),
                            substring(piece, position(piece, '"'))
                        ),
                        piece
                    ),
                    pieces, strings, arrayShiftRight(arrayMap(piece -> substringIndex(piece, '"', -1), pieces), 1), arrayShiftRight(strings, 1)
                ),
                '":"'
            ),
            [arrayMap(piece -> JSONExtractString(concat('"', substringIndex(piece, '"', 1), '"')), pieces)]
        )[1],
        [splitByString('":"', skyhouse_bare_quotes(document))]
    )[1], '\\u0022', '\\"'), '\\u005c', '\\\\')
