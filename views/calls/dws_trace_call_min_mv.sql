-- Counts as SkyWalking's OAP does: an Entry span once for each ref, an Exit span if it has a peer.
-- Only the fields in use are unnested, and names are made LowCardinality before they are grouped,
-- so that each pattern runs once per distinct name.
CREATE MATERIALIZED VIEW dws_trace_call_min_mv TO dws_trace_call_min_state
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    dictGet('pipeline_settings', 'value', 'group_endpoint_ids') AS _masks_ids,
    -- Today's known names keep their place. The busiest new ones take what is left.
    _past_the_cap AS (
        SELECT endpoint_key
        FROM
        (
            -- Only the first half of a union sees the rows that are being inserted.
            SELECT service_key, skyhouse_endpoint_key(service_key, skyhouse_endpoint_group(name, '', _masks_ids)) AS endpoint_key, uses
            FROM
            (
                SELECT service_key, toLowCardinality(leftUTF8(whole_name, 1024)) AS name, count() AS uses
                FROM (SELECT *, cityHash64(CAST(service AS String)) AS service_key FROM parsed_segments WHERE reject_reason = '')
                ARRAY JOIN arrayConcat(
                    [CAST(endpoint_name AS String)],
                    arrayFilter((_, span_type) -> span_type != 'Local', span_list.operationName, span_list.spanType),
                    arrayFlatten(span_list.refs.parentEndpoint)
                ) AS whole_name
                GROUP BY service_key, name
            )
            WHERE dictGet('endpoint_rules', 'endpoint_group', name) = ''
            UNION ALL
            SELECT service_key, endpoint_key, toUInt64(0) AS uses FROM known_endpoints WHERE day = toDate(now(), 'UTC') AND rollup = 'call'
        )
        GROUP BY service_key, endpoint_key
        ORDER BY min(uses) > 0, sum(uses) DESC, endpoint_key
        LIMIT skyhouse_max_endpoints(), 1000000000 BY service_key
    )
SELECT
    * EXCEPT (service_key, calling_group, called_group),
    if(skyhouse_endpoint_key(service_key, calling_group) IN (SELECT endpoint_key FROM _past_the_cap), '{other}', calling_group) AS source_endpoint,
    if(skyhouse_endpoint_key(service_key, called_group) IN (SELECT endpoint_key FROM _past_the_cap), '{other}', called_group) AS target_endpoint
FROM
(
    WITH
        toLowCardinality(if(is_entry, leftUTF8(parent_endpoint, 1024), endpoint)) AS _calling,
        toLowCardinality(operation) AS _called
    SELECT
        service_key,
        time,
        kind,
        multiIf(NOT is_entry, service, parent = '', '0', parent) AS source,
        if(is_entry, service, peer) AS target,
        skyhouse_endpoint_group(_calling, dictGet('endpoint_rules', 'endpoint_group', _calling), _masks_ids) AS calling_group,
        skyhouse_endpoint_group(_called, dictGet('endpoint_rules', 'endpoint_group', _called), _masks_ids) AS called_group,
        -- The peer of any other Entry span is its client, of which there is no end.
        if(parent_address != '' OR kind = 'service', parent_address, peer) AS address,
        component_id,
        count() AS request_count,
        countIf(failed) AS error_count,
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
            CAST(
                if(is_entry, if(layer = 'MQ', 2, 1), multiIf(layer = 'Database', 3, layer = 'Cache', 4, layer = 'MQ', 5, 6)),
                'Enum8(\'service\' = 1, \'consumer\' = 2, \'database\' = 3, \'cache\' = 4, \'queue\' = 5, \'client\' = 6)'
            ) AS kind,
            skyhouse_span_ms(start_ms, end_ms, start_time) AS used_time,
            -- The refs of an Exit span link threads. They are not calls.
            if(is_entry, arrayZip(parents, parent_endpoints, parent_addresses), []) AS callers,
            -- What an ARRAY JOIN copies for each element is cut first, or memory would grow with the square of a segment's size.
            leftUTF8(span_operation, 1024) AS operation,
            leftUTF8(span_peer, 1024) AS peer,
            service, service_key, endpoint, component_id, failed, loaded_at
        FROM (SELECT *, leftUTF8(endpoint_name, 1024) AS endpoint, cityHash64(CAST(service AS String)) AS service_key FROM parsed_segments WHERE reject_reason = '')
        ARRAY JOIN
            span_list.spanType AS type,
            span_list.spanLayer AS span_layer,
            span_list.startTime AS start_ms,
            span_list.endTime AS end_ms,
            span_list.operationName AS span_operation,
            span_list.peer AS span_peer,
            span_list.componentId AS component_id,
            span_list.isError AS failed,
            span_list.skipAnalysis AS skips_analysis,
            span_list.refs.parentService AS parents,
            span_list.refs.parentEndpoint AS parent_endpoints,
            span_list.refs.networkAddressUsedAtPeer AS parent_addresses
        WHERE (is_entry OR (type = 'Exit' AND peer != ''))
          AND (NOT skips_analysis OR kind IN ('database', 'cache', 'queue'))
    )
    LEFT ARRAY JOIN callers.1 AS parent, callers.2 AS parent_endpoint, callers.3 AS parent_address
    GROUP BY service_key, time, kind, source, target, calling_group, called_group, address, component_id
)
-- No branch here throws, so none needs its rows picked out first.
SETTINGS short_circuit_function_evaluation = 'disable' /* since 26.3: , enable_lazy_columns_replication = 0 */
COMMENT 'Fills the call rollup'
