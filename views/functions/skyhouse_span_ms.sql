-- How long a span took, or 0 if one of its times is from a broken clock.
CREATE FUNCTION skyhouse_span_ms AS (start_ms, end_ms, segment_start) ->
    if(
        skyhouse_is_near(start_ms, toUnixTimestamp64Milli(segment_start)) AND skyhouse_is_near(end_ms, start_ms),
        skyhouse_duration_ms(start_ms, end_ms),
        toInt32(0)
    )
