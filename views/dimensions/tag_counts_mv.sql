-- A value keeps its place while it is in use. New ones take the free places, the busiest first.
CREATE MATERIALIZED VIEW tag_counts_mv TO tag_counts
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    counts AS (
        SELECT
            time, service, app_code, environment, data_center, service_name, key, tag_value,
            any(max_values) AS max_values,
            count() AS request_count,
            countIf(is_error = 0) AS error_count,
            sum(toUInt64(latency)) AS total_used_time,
            max(latency) AS max_used_time,
            quantilesBFloat16State(0.5, 0.95, 0.99)(latency) AS used_time_quantiles,
            countIf(segment_kind = 'entry') AS entry_count,
            sum(latency > skyhouse_threshold(2, app_code, service_name)) AS timeout_count,
            max(loaded_at) AS last_loaded_at
        FROM tagged_segments
        GROUP BY time, service, app_code, environment, data_center, service_name, key, tag_value
    ),
    in_use AS (SELECT arrayJoin([day, day + 1]) AS on_day, tag_key, value_key FROM known_tag_values)
SELECT
    time, service, app_code, environment, data_center, service_name, key,
    if(
        is_known OR taken + dense_rank() OVER (PARTITION BY of_day, of_tag, is_known ORDER BY uses DESC, tag_value) <= max_values,
        tag_value, '{other}'
    ) AS value,
    request_count, error_count, total_used_time, max_used_time, used_time_quantiles, entry_count, timeout_count, last_loaded_at
FROM
(
    SELECT
        *,
        toDate(time, 'UTC') AS of_day,
        cityHash64(toString(service), key) AS of_tag,
        (of_day, cityHash64(of_tag, tag_value)) IN (SELECT on_day, value_key FROM in_use) AS is_known,
        sum(request_count) OVER (PARTITION BY of_day, of_tag, tag_value) AS uses
    FROM counts
) AS arriving
LEFT JOIN (SELECT on_day, tag_key, uniqExact(value_key) AS taken FROM in_use GROUP BY on_day, tag_key) AS places ON on_day = of_day AND tag_key = of_tag
SETTINGS join_use_nulls = 0
COMMENT 'Internal. Counts segments by the tags that setting_dimensions lists'
