-- The same JSON, in which every quote begins or ends a string.
CREATE FUNCTION skyhouse_bare_quotes AS (json) ->
    replaceAll(replaceAll(json, '\\\\', '\\u005c'), '\\"', '\\u0022')
