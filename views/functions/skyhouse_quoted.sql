-- A name as an identifier of SQL.
CREATE FUNCTION skyhouse_quoted AS (unquoted) ->
    concat('`', replaceAll(replaceRegexpAll(unquoted, $re$[\\`]$re$, '\\\\\\0'), '\n', '\\n'), '`')
