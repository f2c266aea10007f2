-- ClickHouse 25.8 prints a Bool alias as a number.
SELECT
    segment_id, segment_kind, is_start, toBool(is_root) AS is_root, is_error, toBool(has_error) AS has_error,
    JSONLength(refs) AS ref_count, refs = '[]' AS no_refs
FROM dwd_trace_segment
ORDER BY segment_id;

SELECT service_name, request_count, entry_count FROM dws_trace_service_min ORDER BY service_name;

-- By default any segment without refs gives an edge from 0.
SELECT source, target FROM dwd_trace_topology ORDER BY source, target;
