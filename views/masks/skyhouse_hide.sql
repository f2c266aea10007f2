-- What stands in place of a secret: its hash if a rule with a key matches the subject, which is a tag's key or a whole match.
CREATE FUNCTION skyhouse_hide AS (hidden, subject_kind, subject, masks) ->
    arrayMap(
        found_key -> if(found_key = '', '***', skyhouse_keyed_hash(hidden, found_key)),
        [tupleElement(arrayFirst(hashing -> tupleElement(hashing, 1) = subject_kind AND match(subject, tupleElement(hashing, 2)), tupleElement(masks, 6)), 3)]
    )[1]
