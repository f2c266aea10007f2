-- The requests and the bad requests of each objective, by hour from first_hour on, and by minute from first_minute to last_minute.
-- A query, like skyhouse_alert_periods.
CREATE FUNCTION skyhouse_objective_counts AS (first_hour, first_minute, last_minute) -> (
    WITH
        assumeNotNull((SELECT groupArray((objective, service, endpoint_name, latency_ms, target_percent)) FROM setting_objectives FINAL WHERE enabled)) AS _objectives
    SELECT
        goal.1 AS objective, whole_service, endpoint, goal.5 AS target_percent, time, request_count,
        if(goal.4 IS NULL, error_count, skyhouse_count_above(latencies, assumeNotNull(goal.4))) AS bad_count
    FROM
    (
        SELECT
            toString(skyhouse_whole_service(app_code, environment, data_center, service_name)) AS whole_service, toString(endpoint_name) AS endpoint, time,
            sum(s.request_count) AS request_count, sum(s.error_count) AS error_count,
            quantilesBFloat16MergeState(0.5, 0.95, 0.99)(used_time_quantiles) AS latencies
        FROM rollup_states AS s
        WHERE has(arrayMap(o -> if(o.3 = '', 'service', 'endpoint'), _objectives), toString(rollup))
          AND (app_code, service_name, endpoint_name) IN (SELECT skyhouse_app_code(o.2), skyhouse_service_name(o.2), o.3 FROM (SELECT arrayJoin(_objectives) AS o))
          AND ((step = 3600 AND time >= first_hour AND time < first_minute) OR (step = 60 AND time BETWEEN first_minute AND last_minute))
        GROUP BY whole_service, endpoint, time
    ) AS counts
    INNER JOIN (SELECT arrayJoin(_objectives) AS goal) AS goals ON whole_service = goal.2 AND endpoint = goal.3
)
