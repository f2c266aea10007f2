-- The segments that count as held by the detail. A query, and one half of held_segments.
CREATE FUNCTION skyhouse_held_in_detail AS () -> (
    WITH skyhouse_reach('segments', first_segment) AS _reach
    SELECT
        trace_id, segment_id, service, service_instance_id, endpoint_name, endpoint_group, start_time, latency,
        is_start, is_error, is_excluded, is_size_limited, spans, linked_trace_ids, callers, loaded_at, false AS is_kept
    FROM (SELECT * FROM dwd_trace_segment)
    -- While nothing is kept, rows show until ClickHouse drops them.
    WHERE NOT _reach.3 OR greatest(start_time, loaded_at) >= _reach.1
)
