CREATE MATERIALIZED VIEW known_call_endpoints_mv TO known_endpoints
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT
    toDate(now(), 'UTC') AS day,
    'call' AS rollup,
    cityHash64(CAST(service AS String)) AS service_key,
    skyhouse_endpoint_key(service, name) AS endpoint_key
FROM
(
    SELECT DISTINCT if(kind IN ('service', 'consumer'), target, source) AS service, arrayJoin([source_endpoint, target_endpoint]) AS name
    FROM dws_trace_call_min_state
    WHERE name NOT IN ('', '{other}')
)
WHERE endpoint_key NOT IN (SELECT known.endpoint_key FROM known_endpoints AS known WHERE known.day = toDate(now(), 'UTC') AND known.rollup = 'call')
COMMENT 'Notes the names that are new in the call rollup today'
