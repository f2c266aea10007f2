-- Ids in a path that the grouping misses make the endpoint rollup as large as the detail.
CREATE VIEW status_many_endpoints
(
    app_code     LowCardinality(String) COMMENT 'App',
    service_name LowCardinality(String) COMMENT 'Service',
    endpoints    UInt64                 COMMENT 'Its distinct endpoint names',
    such_as      String                 COMMENT 'One of them'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT app_code, service_name, uniqExact(cityHash64(endpoint_name)) AS endpoints, leftUTF8(any(endpoint_name), 80) AS such_as
FROM dws_trace_endpoint_min_state
WHERE time > now() - INTERVAL 1 DAY
GROUP BY app_code, service_name
HAVING endpoints >= 1000
ORDER BY endpoints DESC
LIMIT 10
COMMENT 'Services with 1,000 or more endpoint names in the last day (group them in setting_endpoint_rules)'
