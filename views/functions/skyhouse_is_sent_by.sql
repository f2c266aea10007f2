-- Whether a database sent a Kafka message: by its header, or else by its signature.
CREATE FUNCTION skyhouse_is_sent_by AS (database_name, body, header_names, header_values) ->
    if(
        has(header_names, 'database'),
        header_values[indexOf(header_names, 'database')] = database_name,
        extract(right(body, 32), '[ \t]*$') = skyhouse_signature(database_name)
    )
