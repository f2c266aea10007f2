-- The kept segments that have left the detail. A query, and the other half of held_segments.
CREATE FUNCTION skyhouse_held_as_kept AS () -> (
    WITH
        skyhouse_reach('segments', first_segment) AS _reach,
        _reach.1 AS _expired_before,
        _reach.2 AS _first_row
    SELECT
        trace_id, segment_id, service, service_instance_id, endpoint_name, endpoint_group, start_time, latency,
        is_start, is_error, is_excluded, is_size_limited, spans, linked_trace_ids, callers, loaded_at, true AS is_kept
    FROM (SELECT * FROM dwd_kept_segment FINAL)
    WHERE start_time < greatest(_expired_before, _first_row) AND (loaded_at < _expired_before OR start_time < _first_row)
)
