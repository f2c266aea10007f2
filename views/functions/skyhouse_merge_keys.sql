-- For skyhouse_look_up: the even keys, then the wanted ones made odd.
CREATE FUNCTION skyhouse_merge_keys AS (keys, wanted) ->
    arrayConcat(keys, arrayMap(even -> even + 1, wanted))
