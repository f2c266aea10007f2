-- The protocol does not tell a counter from a gauge.
CREATE VIEW dws_meter_min
(
    time                DateTime               COMMENT 'Start of the minute',
    app_code            LowCardinality(String) COMMENT 'Application',
    environment         LowCardinality(String) COMMENT 'Environment',
    data_center         LowCardinality(String) COMMENT 'Data centre',
    service_name        LowCardinality(String) COMMENT 'Service',
    service_ip          LowCardinality(String) COMMENT 'Address of the instance',
    service_instance_id LowCardinality(String) COMMENT 'Instance name',
    name                String                 COMMENT 'Name of the meter',
    labels              Map(String, String)    COMMENT 'Its labels',
    value               Float64                COMMENT 'Last value in the minute. For a counter, its total so far',
    min_value           Float64                COMMENT 'Lowest value',
    max_value           Float64                COMMENT 'Highest value',
    avg_value           Float64                COMMENT 'Mean value'
) AS
SELECT
    time, app_code, environment, data_center, service_name, service_ip, service_instance_id,
    single.name AS name,
    mapSort(mapFromArrays(single.labels.name, single.labels.value)) AS labels,
    argMax(single.value, reported_at) AS value,
    min(single.value) AS min_value,
    max(single.value) AS max_value,
    avg(single.value) AS avg_value
FROM (SELECT toDateTime(toStartOfMinute(m.time)) AS time, m.time AS reported_at, ip AS service_ip, * EXCEPT (time) FROM dwd_meter AS m)
ARRAY JOIN meters.singleValue AS single
WHERE name != ''
GROUP BY time, app_code, environment, data_center, service_name, service_ip, service_instance_id, name, labels
COMMENT 'Counters and gauges per instance, labels and minute'
