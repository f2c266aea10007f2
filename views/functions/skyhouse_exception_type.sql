-- The class of the exception in a span's logs. Node and Python put it before the message.
CREATE FUNCTION skyhouse_exception_type AS (fields) ->
    if(
        skyhouse_tag(fields, 'error.kind') != '',
        skyhouse_tag(fields, 'error.kind'),
        extract(skyhouse_error_message(fields), $re$^([A-Za-z_][\w.$\\]*)(?: \[\w+\])?(?::|$)$re$)
    )
