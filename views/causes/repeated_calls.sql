CREATE VIEW repeated_calls AS
SELECT
    service, endpoint, call,
    argMax(peer, (repeats, trace_id)) AS example_peer,
    max(repeats) AS max_repeats,
    count() AS segment_count,
    sum(used_time) AS total_used_time,
    argMax(trace_id, (repeats, trace_id)) AS example_trace_id
FROM
(
    WITH skyhouse_tag(tags, 'db.statement') AS _statement
    SELECT
        trace_id, service, endpoint,
        if(
            _statement = '',
            skyhouse_mask_path_ids(toLowCardinality(operation)),
            skyhouse_normalize_sql(_statement, skyhouse_database_type(skyhouse_tag(tags, 'db.type'), component_id))
        ) AS call,
        min(span.peer) AS peer,
        count() AS repeats,
        sum(duration) AS used_time
    FROM segment_spans AS span
    WHERE segment_start >= {since:DateTime64(3)} AND segment_start < {until:DateTime64(3)} AND segment_exits >= 5 AND kind IN ('Client', 'Producer')
    GROUP BY trace_id, segment_id, service, endpoint, call
    HAVING repeats >= 5
)
GROUP BY service, endpoint, call
ORDER BY total_used_time DESC, service, endpoint, call
COMMENT 'repeated_calls(since, until): the statements and calls that one segment makes 5 times or more'
