CREATE MATERIALIZED VIEW dws_trace_call_min_mv TO dws_trace_call_min_state
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    -- Today's known names keep their place. The busiest new ones take what is left.
    -- A join, because on ClickHouse 26.7 a materialized view with a union fails after DETACH and ATTACH.
    _past_the_cap AS (
        SELECT endpoint_key
        FROM
        (
            SELECT skyhouse_reporter_key(kind, source, target) AS service_key, skyhouse_endpoint_key(service_key, name) AS endpoint_key, request_count AS uses
            FROM grouped_calls
            ARRAY JOIN [source_endpoint, target_endpoint] AS name, [source_has_rule, target_has_rule] AS has_rule
            WHERE name != '' AND NOT has_rule
        ) AS arriving
        FULL JOIN
        (
            SELECT service_key, endpoint_key, count() AS notes FROM known_endpoints WHERE day = toDate(now(), 'UTC') AND rollup = 'call' GROUP BY service_key, endpoint_key
        ) AS known USING (service_key, endpoint_key)
        GROUP BY service_key, endpoint_key
        ORDER BY max(ifNull(notes, 0)) = 0, sum(ifNull(uses, 0)) DESC, endpoint_key
        LIMIT skyhouse_max_endpoints(), 1000000000 BY service_key
    ),
    skyhouse_reporter_key(kind, source, target) AS _service_key
SELECT
    * EXCEPT (source_endpoint, target_endpoint, source_has_rule, target_has_rule),
    if(skyhouse_endpoint_key(_service_key, calls.source_endpoint) IN (SELECT endpoint_key FROM _past_the_cap), '{other}', calls.source_endpoint) AS source_endpoint,
    if(skyhouse_endpoint_key(_service_key, calls.target_endpoint) IN (SELECT endpoint_key FROM _past_the_cap), '{other}', calls.target_endpoint) AS target_endpoint
FROM grouped_calls AS calls
COMMENT 'Fills the call rollup, and caps its endpoint names'
