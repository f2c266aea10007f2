-- How many values of a histogram exceed a limit. No function reads that from the state, so this reads its stored form:
-- a count, then ten bytes for each bucket, of which two are the top of a Float32 and eight its weight.
CREATE FUNCTION skyhouse_count_above AS (histogram, limit_ms) ->
    arraySum(
        bucket -> if(
            reinterpretAsFloat32(unhex(concat('0000', left(bucket, 4)))) > limit_ms,
            reinterpretAsUInt64(unhex(right(bucket, 16))),
            toUInt64(0)
        ),
        extractAll(hex(substring(CAST(histogram AS String), length(CAST(histogram AS String)) % 10 + 1)), '.{20}')
    )
