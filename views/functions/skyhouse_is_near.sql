-- Whether a span's time is within a year of its segment's. If not, it is in another unit or from a broken clock.
CREATE FUNCTION skyhouse_is_near AS (epoch_ms, segment_ms) ->
    abs(epoch_ms - segment_ms) <= 365 * 86400000
