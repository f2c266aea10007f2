-- An origin broke its own endpoint, and the one where its trace began if that failed too.
CREATE VIEW error_origins AS
WITH
    _origins AS
    (
        SELECT * FROM failed_spans
        WHERE segment_start >= {since:DateTime64(3)} AND segment_start < {until:DateTime64(3)} AND span_id GLOBAL NOT IN (
            SELECT arrayJoin(parent_ids) FROM failed_spans
            WHERE segment_start >= {since:DateTime64(3)} - INTERVAL 1 MINUTE AND segment_start < {until:DateTime64(3)} + INTERVAL 5 MINUTE
        )
    ),
    _failed_roots AS
    (
        SELECT trace_id, min(concat(service, ' ', endpoint_group)) AS root_endpoint
        FROM dwd_trace_segment
        WHERE start_time >= {since:DateTime64(3)} - INTERVAL 5 MINUTE AND start_time < {until:DateTime64(3)} + INTERVAL 1 MINUTE
          AND is_start = 0 AND is_error = 0
        GROUP BY trace_id
    )
SELECT
    service,
    skyhouse_mask_path_ids(toLowCardinality(origin.operation)) AS operation,
    peer,
    leftUTF8(argMax(origin.message, (segment_start, trace_id)), 1000) AS message,
    count() AS origin_count,
    min(segment_start) AS first_seen,
    max(segment_start) AS last_seen,
    arraySort(groupUniqArrayArray(100)(arrayFilter(name -> name != '', [concat(service, ' ', endpoint), root_endpoint]))) AS broken_endpoints,
    argMax(trace_id, (segment_start, trace_id)) AS example_trace_id
FROM _origins AS origin
LEFT JOIN _failed_roots USING trace_id
GROUP BY service, operation, peer, skyhouse_message_kind(origin.message)
ORDER BY origin_count DESC, service, operation, peer, message
SETTINGS join_use_nulls = 0
COMMENT 'error_origins(since, until): the failed spans with no failed child, grouped, with the endpoints that they broke'
