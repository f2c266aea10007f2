CREATE MATERIALIZED VIEW alert_judge
REFRESH EVERY 1 MINUTE OFFSET 5 SECOND APPEND TO alert_log EMPTY
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    assumeNotNull((SELECT time FROM judged_minute)) AS _minute,
    assumeNotNull((SELECT is_ours FROM publishing_turn)) AS _is_our_turn,
    -- A scalar, so that the rules are judged once.
    assumeNotNull((
        SELECT groupArray((rule, name, scope, severity, since, value, threshold, app_code, service_name, example_key, last_bad_minute, is_about_errors))
        FROM judged_alerts
        WHERE (SELECT is_ours FROM publishing_turn)
    )) AS _firing,
    open AS (SELECT * FROM alert_log FINAL WHERE until IS NULL),
    -- The detail is read only for alerts that begin now.
    assumeNotNull((
        SELECT groupUniqArray(alert.11)
        FROM (SELECT arrayJoin(_firing) AS alert)
        WHERE alert.10 != '' AND (alert.1, alert.2) NOT IN (SELECT toString(rule), name FROM open)
    )) AS _example_minutes,
    examples AS (
        SELECT example_key, minute, argMax(trace_id, (failed, ms)) AS failed_trace, argMax(trace_id, ms) AS slow_trace
        FROM
        (
            SELECT
                arrayJoin([toString(service), concat('app ', app_code), concat(ip, ' of ', service), concat(endpoint_group, ' in ', service)]) AS example_key,
                toDateTime(toStartOfMinute(start_time)) AS minute, trace_id, is_error = 0 AS failed, latency AS ms
            FROM dwd_trace_segment
            WHERE toStartOfMinute(start_time) IN (SELECT arrayJoin(_example_minutes)) AND NOT is_excluded
            UNION ALL
            SELECT arrayJoin([concat('database ', db_instance), concat('database ', replaceRegexpOne(db_instance, '/[^/]*$', ''))]),
                toDateTime(toStartOfMinute(start_time)), trace_id, is_error = 0, used_time
            FROM dwd_trace_sql
            WHERE toStartOfMinute(start_time) IN (SELECT arrayJoin(_example_minutes))
        )
        WHERE example_key IN (SELECT arrayJoin(_firing.10))
        GROUP BY example_key, minute
    )
SELECT *, _minute AS judged_minute, now64(3) AS updated_at
FROM
(
    WITH dictGetOrDefault('service_catalog', ('owner', 'team'), (alert.8, alert.9), dictGet('service_catalog', ('owner', 'team'), (alert.8, ''))) AS _contact
    SELECT
        alert.1 AS rule, alert.3 AS scope, alert.2 AS name, alert.4 AS severity,
        if(before.is_open, before.began, alert.5) AS since,
        CAST(NULL, 'Nullable(DateTime)') AS until,
        alert.6 AS value, alert.7 AS threshold, alert.8 AS app_code, alert.9 AS service_name,
        _contact.1 AS owner, _contact.2 AS team,
        multiIf(before.is_open, before.example, alert.12, failed_trace, slow_trace) AS example_trace_id
    FROM (SELECT arrayJoin(_firing) AS alert) AS firing
    LEFT JOIN
    (
        SELECT toString(rule) AS of_rule, name AS of_name, true AS is_open, min(since) AS began, any(example_trace_id) AS example
        FROM open
        GROUP BY of_rule, of_name
    ) AS before ON before.of_rule = alert.1 AND before.of_name = alert.2
    LEFT JOIN examples ON examples.example_key = alert.10 AND examples.minute = alert.11

    UNION ALL

    SELECT rule, scope, name, severity, since, greatest(_minute + 60, since), value, threshold, app_code, service_name, owner, team, example_trace_id
    FROM (SELECT * FROM open)
    WHERE _is_our_turn AND (toString(rule), name) GLOBAL NOT IN (SELECT arrayJoin(arrayZip(_firing.1, _firing.2)))
)
SETTINGS join_use_nulls = 0, max_replica_delay_for_distributed_queries = 3
COMMENT 'Judges the latest closed minute by the rules, and notes which alerts begin, go on and end'
