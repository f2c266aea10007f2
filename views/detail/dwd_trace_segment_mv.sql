CREATE MATERIALIZED VIEW dwd_trace_segment_mv TO dwd_trace_segment
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    dictGet('pipeline_settings', 'value', 'group_endpoint_ids') AS _masks_ids,
    (SELECT groupArray(listed.key) FROM indexed_tags AS listed WHERE enabled) AS _indexed_keys,
    arrayFlatten(span_list.refs) AS _refs,
    cityHash64(trace_id) AS _trace_hash,
    if(span_list.startTime[root_index] > 0, span_list.startTime[root_index], toUnixTimestamp64Milli(start_time)) AS _root_ms,
    greatest(span_list.endTime[root_index], arrayMax(arrayFilter(ms -> skyhouse_is_near(ms, _root_ms), span_list.endTime))) AS _end_ms,
    dictGet('endpoint_rules', 'endpoint_group', endpoint_name) AS _group_by_rule,
    skyhouse_endpoint_group(endpoint_name, _group_by_rule, _masks_ids) AS _group,
    skyhouse_may_reach_the_cap('endpoint', (
        SELECT cityHash64(CAST(service AS String)) AS service_key, cityHash64(CAST(endpoint_name AS String)) AS name_key FROM parsed_segments
    )) AND skyhouse_endpoint_key(cityHash64(CAST(service AS String)), _group) IN skyhouse_past_the_cap(_masks_ids) AS _is_turned_away,
    position(payload, '"spans":[') + 8 AS _spans_from,
    position(payload, '],"service":"') AS _spans_to
SELECT
    trace_id, segment_id, service, app_code, environment, data_center, service_name, service_instance_id,
    replaceRegexpOne(service_instance_id, '@[^@]*$', '') AS service_id,
    ip,
    endpoint_name,
    if(_is_turned_away, '{other}', _group) AS endpoint_group,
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
    arrayCount((type, layer) -> type = 'Exit' AND skyhouse_layer_name(layer) = 'Database', span_list.spanType, span_list.spanLayer) AS sql_span_count,
    arrayFlatten(arrayMap(
        (type, layer, peer, skips_analysis, parents, tags, start_ms) -> arrayWithConstant(
            skyhouse_call_count(type, skyhouse_layer_name(layer), peer, skips_analysis, length(parents), skyhouse_tag(tags, 'cache.type'), skyhouse_tag(tags, 'x-le')),
            toStartOfMinute(skyhouse_span_start(start_ms, start_time, loaded_at))
        ),
        span_list.spanType, span_list.spanLayer, span_list.peer, span_list.skipAnalysis, span_list.refs.parentSpanId, span_list.tags, span_list.startTime
    )) AS call_minutes,
    arrayFilter(key -> arrayExists(keys -> has(keys, key), span_list.tags.key), _indexed_keys) AS indexed_keys,
    kafka_topic, kafka_partition, kafka_offset, loaded_at, batch_id
FROM parsed_segments
WHERE reject_reason = ''
SETTINGS output_format_json_escape_forward_slashes = 0
COMMENT 'Internal. Fills the segment detail'
