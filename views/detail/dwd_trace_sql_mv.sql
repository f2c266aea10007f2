-- Only Exit spans: some agents add a Local twin of the same call.
-- The subqueries pass on just the fields in use, and spare the planner from repeating the tag lookups.
CREATE MATERIALIZED VIEW dwd_trace_sql_mv TO dwd_trace_sql
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT
    trace_id, segment_id, span_id,
    service, app_code, environment, data_center, service_name, ip,
    operation_name,
    concat(peer, if(peer != '' AND db_name != '', '/', ''), db_name) AS db_instance,
    db_type,
    skyhouse_call_statement(statement, known_type, operation_name, collection) AS sql_statement,
    skyhouse_span_start(start_ms, segment_start, loaded_at) AS start_time,
    skyhouse_time(end_ms) AS end_time,
    skyhouse_span_ms(start_ms, end_ms, segment_start) AS used_time,
    used_time > coalesce(
        dictGetOrNull('slow_sql_thresholds', 'threshold_ms', CAST(known_type AS String)),
        dictGetOrNull('slow_sql_thresholds', 'threshold_ms', CAST(lowerUTF8(db_type) AS String)),
        dictGet('slow_sql_thresholds', 'threshold_ms', '')
    ) AS is_slow,
    NOT failed AS is_error,
    if(failed, skyhouse_error_message(log_fields), '') AS error_msg,
    toStartOfMinute(segment_start) AS segment_minute,
    loaded_at
FROM
(
    SELECT
        trace_id, segment_id, service, app_code, environment, data_center, service_name, ip, loaded_at,
        start_time AS segment_start,
        span_id, operation_name, peer, start_ms, end_ms, failed,
        skyhouse_tag(tags, 'db.instance') AS instance_tag,
        -- PHP's PDO gives only its connection string, which may hold a password.
        if(instance_tag != '', instance_tag, extract(skyhouse_tag(tags, 'db.data_source'), '(?i)(?:^|[;: ])(?:dbname|database)=([\\w.$-]+)(?:[; ]|$)')) AS db_name,
        toLowCardinality(skyhouse_tag(tags, 'db.type')) AS db_type,
        toLowCardinality(skyhouse_database_type(db_type, component_id)) AS known_type,
        skyhouse_tag(tags, 'db.statement') AS statement,
        skyhouse_collection(tags) AS collection,
        arrayFlatten(logs) AS log_fields
    FROM
    (
        SELECT
            trace_id, segment_id, service, app_code, environment, data_center, service_name, ip, loaded_at, start_time,
            span_list.spanId AS span_id, span_list.spanType AS type, span_list.spanLayer AS layer, span_list.operationName AS operation_name,
            span_list.peer AS peer, span_list.componentId AS component_id, span_list.startTime AS start_ms, span_list.endTime AS end_ms,
            span_list.isError AS failed, span_list.tags AS tags, span_list.logs.data AS logs
        FROM parsed_segments
        WHERE reject_reason = ''
    )
    ARRAY JOIN span_id, type, layer, operation_name, peer, component_id, start_ms, end_ms, failed, tags, logs
    WHERE type = 'Exit' AND skyhouse_layer_name(layer) = 'Database'
)
COMMENT 'Internal. Fills the SQL detail'
