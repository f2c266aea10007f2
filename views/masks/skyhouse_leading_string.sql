-- The text of the JSON string whose inside a piece begins with. JSONExtractString would reserve 14 times its length.
CREATE FUNCTION skyhouse_leading_string AS (json_piece) ->
    simpleJSONExtractString(concat('"s":"', json_piece), 's')
