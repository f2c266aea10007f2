-- Counts as SkyWalking's OAP does: see docs/reference/requests.md.
-- Only the fields in use are unnested, and names are made LowCardinality before they are grouped,
-- so that each pattern runs once per distinct name.
CREATE MATERIALIZED VIEW grouped_calls_mv TO grouped_calls
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    is_entry OR kind = 'logic' AS _is_served,
    greatest(ifNull(described.latency, span_ms), toInt32(0)) AS used_time,
    toLowCardinality(if(_is_served, leftUTF8(parent_endpoint, 1024), endpoint)) AS _calling,
    toLowCardinality(ifNull(leftUTF8(described.name, 1024), operation)) AS _called,
    dictGet('endpoint_rules', 'endpoint_group', _calling) AS _calling_by_rule,
    dictGet('endpoint_rules', 'endpoint_group', _called) AS _called_by_rule,
    dictGet('pipeline_settings', 'value', 'group_endpoint_ids') AS _masks_ids
SELECT
    time,
    kind,
    multiIf(NOT is_entry, service, parent != '', parent, kind = 'consumer' AND peer != '', peer, '0') AS source,
    multiIf(_is_served, service, peer != '', peer, concat(cache_type, '-local')) AS target,
    skyhouse_endpoint_group(_calling, _calling_by_rule, _masks_ids) AS source_endpoint,
    skyhouse_endpoint_group(_called, _called_by_rule, _masks_ids) AS target_endpoint,
    max(_calling_by_rule != '') AS source_has_rule,
    max(_called_by_rule != '') AS target_has_rule,
    max(stream_id = '') AS is_replay,
    -- The peer of any other Entry span is its client, of which there is no end.
    if(parent_address != '' OR kind = 'service', parent_address, peer) AS address,
    component_id,
    count() AS request_count,
    countIf(ifNull(NOT described.status, failed)) AS error_count,
    sum(toUInt64(used_time)) AS total_used_time,
    max(used_time) AS max_used_time,
    quantilesBFloat16State(0.5, 0.95, 0.99)(used_time) AS used_time_quantiles,
    countIf(used_time > 1000) AS over_1s_count,
    countIf(used_time > 3000) AS over_3s_count,
    countIf(used_time > 5000) AS over_5s_count,
    max(loaded_at) AS last_loaded_at
FROM
(
    SELECT
        toStartOfMinute(skyhouse_span_start(start_ms, start_time, loaded_at)) AS time,
        type = 'Entry' AS is_entry,
        skyhouse_layer_name(span_layer) AS layer,
        leftUTF8(skyhouse_tag(tags, 'cache.type'), 1024) AS cache_type,
        skyhouse_tag(tags, 'x-le') AS logic_tag,
        CAST(
            multiIf(
                is_entry, if(layer = 'MQ', 2, 1),
                -- Many agents give Redis no cache.type. These are the components of its clients.
                layer = 'Cache' AND (cache_type != '' OR component_id IN (7, 30, 56, 57)), 4,
                type != 'Exit', 7,
                layer = 'Database', 3,
                layer = 'MQ', 5,
                6
            ),
            'Enum8(\'service\' = 1, \'consumer\' = 2, \'database\' = 3, \'cache\' = 4, \'queue\' = 5, \'client\' = 6, \'logic\' = 7)'
        ) AS kind,
        -- The tag may describe another operation than its span.
        JSONExtract(if(type = 'Local', logic_tag, ''), 'Tuple(name Nullable(String), latency Nullable(Int32), status Nullable(Bool))') AS described,
        skyhouse_span_ms(start_ms, end_ms, start_time) AS span_ms,
        -- The refs of an Exit span link threads. They are not calls.
        if(is_entry, arrayZip(parents, parent_endpoints, parent_addresses), []) AS callers,
        -- What an ARRAY JOIN copies for each element is cut first, or memory would grow with the square of a segment's size.
        leftUTF8(span_operation, 1024) AS operation,
        leftUTF8(span_peer, 1024) AS peer,
        service, endpoint, component_id, failed, loaded_at, stream_id
    FROM
    (
        SELECT
            service, leftUTF8(endpoint_name, 1024) AS endpoint, start_time, loaded_at, stream_id,
            span_list.spanType AS type, span_list.spanLayer AS span_layer, span_list.startTime AS start_ms, span_list.endTime AS end_ms,
            span_list.operationName AS span_operation, span_list.peer AS span_peer, span_list.componentId AS component_id,
            span_list.isError AS failed, span_list.skipAnalysis AS skips_analysis, span_list.tags AS tags,
            span_list.refs.parentService AS parents, span_list.refs.parentEndpoint AS parent_endpoints,
            span_list.refs.networkAddressUsedAtPeer AS parent_addresses
        FROM parsed_segments
        WHERE reject_reason = ''
    )
    ARRAY JOIN type, span_layer, start_ms, end_ms, span_operation, span_peer, component_id, failed, skips_analysis, tags, parents, parent_endpoints, parent_addresses
    WHERE skyhouse_call_count(type, layer, span_peer, skips_analysis, 1, cache_type, logic_tag) > 0
)
LEFT ARRAY JOIN callers.1 AS parent, callers.2 AS parent_endpoint, callers.3 AS parent_address
GROUP BY time, kind, source, target, source_endpoint, target_endpoint, address, component_id
/* since 26.3: SETTINGS enable_lazy_columns_replication = 0 */
COMMENT 'Internal. Counts the calls of a batch by minute and endpoint group'
