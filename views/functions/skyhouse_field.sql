-- The first value in an array of (key, value) whose key, in any letter case, is one of some names, or ''.
CREATE FUNCTION skyhouse_field AS (fields, lower_names) ->
    tupleElement(arrayFirst(field -> has(lower_names, lower(tupleElement(field, 1))), fields), 2)
