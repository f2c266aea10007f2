CREATE MATERIALIZED VIEW dwd_trace_segment_mv TO dwd_trace_segment
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    arrayFlatten(span_list.refs) AS _refs,
    cityHash64(trace_id) AS _trace_hash,
    arrayMax(span_list.endTime) AS _end_ms,
    dictGet('endpoint_rules', 'endpoint_group', endpoint_name) AS _group_by_rule,
    position(payload, '"spans":[') + 8 AS _spans_from,
    position(payload, '],"service":"') AS _spans_to
SELECT
    trace_id, segment_id, service, app_code, environment, data_center, service_name, service_instance_id,
    replaceRegexpOne(service_instance_id, '@[^@]*$', '') AS service_id,
    ip,
    endpoint_name,
    skyhouse_endpoint_group(endpoint_name, _group_by_rule, dictGet('pipeline_settings', 'value', 'group_endpoint_ids')) AS endpoint_group,
    multiIf(has(span_list.spanType, 'Entry'), 'entry', notEmpty(_refs), 'async', 'background') AS segment_kind,
    skyhouse_layer_name(span_list.spanLayer[arrayFirstIndex(ids -> notEmpty(ids), span_list.refs.parentSpanId)]) AS ref_type,
    start_time,
    skyhouse_time(_end_ms) AS end_time,
    skyhouse_duration_ms(toUnixTimestamp64Milli(start_time), _end_ms) AS latency,
    notEmpty(_refs) AS is_start,
    NOT has(span_list.isError, true) AS is_error,
    dictGet('endpoint_rules', 'exclude', endpoint_name) AS is_excluded,
    is_size_limited,
    -- Cutting the text out saves a second parse. It is safe because the loader writes fields in a
    -- fixed order and a quote inside a string is escaped. JSON from elsewhere takes the slow way.
    if(
        _spans_from > 8 AND _spans_to > _spans_from,
        substring(payload, _spans_from, _spans_to - _spans_from + 1),
        JSONExtractRaw(payload, 'spans')
    ) AS spans,
    toJSONString(_refs) AS refs,
    arrayFilter(id -> id != '' AND cityHash64(id) != _trace_hash, arrayDistinct(_refs.traceId)) AS linked_trace_ids,
    callers,
    arrayCount((type, layer) -> type = 'Exit' AND layer = 'Database', span_list.spanType, span_list.spanLayer) AS sql_span_count,
    kafka_topic, kafka_partition, kafka_offset, loaded_at, batch_id
FROM parsed_segments
WHERE reject_reason = ''
SETTINGS output_format_json_escape_forward_slashes = 0
COMMENT 'Fills the segment detail'
