-- What stands in place of a secret: its hash if a rule with a key matches the subject, which is a tag's key or a whole match.
-- hashing is as skyhouse_hashing gives it.
CREATE FUNCTION skyhouse_hide AS (hidden, subject, hashing) ->
    if(
        empty(tupleElement(hashing, 2)),
        '***',
        arrayMap(
            found -> if(found = 0, '***', skyhouse_keyed_hash(hidden, tupleElement(hashing, 2)[found])),
            [skyhouse_choose(subject, tupleElement(hashing, 1), length(tupleElement(hashing, 2)))]
        )[1]
    )
