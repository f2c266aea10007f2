-- The stack among the (key, value) pairs of a span's logs, in whichever agent's form, up to 65,536 bytes.
CREATE FUNCTION skyhouse_stack AS (fields) ->
    left(skyhouse_field(fields, ['stack', 'traceback']), 65536)
