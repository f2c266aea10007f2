-- What is added is measured against the earlier window, scaled to the later traffic: that of the endpoint itself,
-- or for a call that of its service. So a call that is made more often per request shows, as one that got slower does.
CREATE VIEW window_changes AS
WITH
    _events AS
    (
        SELECT 'endpoint' AS kind, CAST(service AS String) AS caller, CAST(endpoint_group AS String) AS name,
            start_time AS time, latency AS ms, is_error = 0 AS failed, trace_id
        FROM dwd_trace_segment
        WHERE (start_time >= {since:DateTime64(3)} AND start_time < {until:DateTime64(3)})
           OR (start_time >= {before_since:DateTime64(3)} AND start_time < {before_until:DateTime64(3)})
        UNION ALL
        SELECT 'statement', skyhouse_whole_service(app_code, environment, data_center, service_name), skyhouse_statement_name(sql_statement, operation_name),
            start_time, used_time, is_error = 0, trace_id
        FROM dwd_trace_sql
        WHERE (start_time >= {since:DateTime64(3)} AND start_time < {until:DateTime64(3)})
           OR (start_time >= {before_since:DateTime64(3)} AND start_time < {before_until:DateTime64(3)})
        UNION ALL
        SELECT 'call', service, concat(peer, ' ', skyhouse_mask_path_ids(toLowCardinality(operation))), segment_start, duration, has_error, trace_id
        FROM segment_spans AS span
        WHERE ((segment_start >= {since:DateTime64(3)} AND segment_start < {until:DateTime64(3)})
           OR (segment_start >= {before_since:DateTime64(3)} AND segment_start < {before_until:DateTime64(3)}))
          AND segment_exits > 0 AND span.kind IN ('Client', 'Producer') AND layer != 'Database'
    ),
    _sums AS
    (
        WITH
            time >= {since:DateTime64(3)} AND time < {until:DateTime64(3)} AS _is_after,
            time >= {before_since:DateTime64(3)} AND time < {before_until:DateTime64(3)} AS _is_before
        SELECT
            kind, caller, name,
            countIf(_is_before) AS count_before,
            countIf(_is_after) AS count_after,
            sumIf(ms, _is_before) AS ms_before,
            sumIf(ms, _is_after) AS ms_after,
            countIf(_is_before AND failed) AS errors_before,
            countIf(_is_after AND failed) AS errors_after,
            max((_is_after, failed, ms, trace_id)).4 AS example_trace_id
        FROM _events
        GROUP BY kind, caller, name
    ),
    if(
        kind = 'endpoint',
        count_after / greatest(count_before, 1),
        sumIf(count_after, kind = 'endpoint') OVER _service / greatest(sumIf(count_before, kind = 'endpoint') OVER _service, 1)
    ) AS _growth
SELECT
    kind,
    caller AS service,
    name, count_before, count_after,
    intDiv(ms_before, greatest(count_before, 1)) AS avg_before,
    intDiv(ms_after, greatest(count_after, 1)) AS avg_after,
    errors_before, errors_after,
    toInt64(round(ms_after - ms_before * _growth)) AS added_ms,
    toInt64(round(errors_after - errors_before * _growth)) AS added_errors,
    example_trace_id
FROM _sums
WINDOW _service AS (PARTITION BY caller)
ORDER BY added_ms DESC, added_errors DESC, kind, service, name
COMMENT 'window_changes(before_since, before_until, since, until): two windows side by side, by endpoint, call and statement'
