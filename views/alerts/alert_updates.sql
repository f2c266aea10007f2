CREATE VIEW alert_updates
(
    rule             String             COMMENT 'As in alert_log',
    scope            String             COMMENT 'As in alert_log',
    name             String             COMMENT 'As in alert_log',
    severity         String             COMMENT 'As in alert_log',
    since            DateTime           COMMENT 'As in alert_log',
    until            Nullable(DateTime) COMMENT 'As in alert_log',
    value            Float64            COMMENT 'As in alert_log',
    threshold        Float64            COMMENT 'As in alert_log',
    app_code         String             COMMENT 'As in alert_log',
    service_name     String             COMMENT 'As in alert_log',
    owner            String             COMMENT 'As in alert_log',
    team             String             COMMENT 'As in alert_log',
    example_trace_id String             COMMENT 'As in alert_log',
    callers          Array(String)      COMMENT 'As in alert_log',
    judged_minute    DateTime           COMMENT 'As in alert_log',
    updated_at       DateTime64(3)      COMMENT 'As in alert_log'
) AS
WITH
    assumeNotNull((SELECT time FROM judged_minute)) AS _minute,
    -- A scalar, so that the rules are judged once.
    assumeNotNull((
        SELECT groupArray((rule, name, scope, severity, since, value, threshold, app_code, service_name, example_key, last_bad_minute, is_about_errors))
        FROM judged_alerts
    )) AS _firing,
    -- The detail is read only for alerts that begin now.
    assumeNotNull((
        SELECT groupUniqArray(alert.11)
        FROM (SELECT arrayJoin(_firing) AS alert)
        WHERE alert.10 != '' AND (alert.1, alert.2) NOT IN (SELECT rule, name FROM alert_history WHERE until IS NULL)
    )) AS _example_minutes,
    -- Likewise the calls are read only for databases that have an alert.
    assumeNotNull((
        SELECT groupUniqArrayMap(map(CAST(target AS String), CAST(source AS String)))
        FROM dws_trace_call_min_state
        WHERE time BETWEEN _minute - (SELECT any(looks_back) FROM alert_rule_lists WHERE list = '')['database'] AND _minute
          AND kind = 'database' AND target IN (SELECT alert.2 FROM (SELECT arrayJoin(_firing) AS alert) WHERE alert.3 = 'database')
    )) AS _callers,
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
        multiIf(before.is_open, before.example, alert.12, failed_trace, slow_trace) AS example_trace_id,
        -- Earlier callers stay, since the example may be theirs.
        if(alert.3 = 'database', arraySort(arrayDistinct(arrayConcat(before.called_by, _callers[alert.2]))), []) AS callers
    FROM (SELECT arrayJoin(_firing) AS alert) AS firing
    LEFT JOIN
    (
        SELECT rule AS of_rule, name AS of_name, true AS is_open, min(since) AS began, any(example_trace_id) AS example, any(callers) AS called_by
        FROM alert_log FINAL
        WHERE until IS NULL
        GROUP BY of_rule, of_name
    ) AS before ON before.of_rule = alert.1 AND before.of_name = alert.2
    LEFT JOIN examples ON examples.example_key = alert.10 AND examples.minute = alert.11

    UNION ALL

    SELECT rule, scope, name, severity, since, greatest(_minute + 60, since), value, threshold, app_code, service_name, owner, team, example_trace_id, callers
    FROM (SELECT * FROM alert_log FINAL WHERE until IS NULL)
    WHERE (toString(rule), name) NOT IN (SELECT arrayJoin(arrayZip(_firing.1, _firing.2)))
)
-- One thread takes a quarter less CPU than two, and needs no two-level table. Small blocks of percentile states stay in the CPU's cache.
SETTINGS join_use_nulls = 0, max_threads = 1, max_block_size = 2048, group_by_two_level_threshold = 0, group_by_two_level_threshold_bytes = 1000000000
COMMENT 'The rows that a run of alert_judge would write now: alerts that begin, go on and end'
