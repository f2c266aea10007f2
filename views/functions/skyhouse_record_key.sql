-- Tells a landed record from all others. A rejected record keeps one key however often it is retried.
CREATE FUNCTION skyhouse_record_key AS (retried, batch, stream, partition_number, record_offset) ->
    cityHash64(if(retried, toUInt64(0), cityHash64(batch)), cityHash64(stream), partition_number, record_offset)
