-- When one rule, or with '' every enabled rule, fired between two minutes. alert_judge and alert_trial share it.
-- It is a query that migrate writes into their FROM, since on ClickHouse 25.8 a view cannot call a view with parameters.
CREATE FUNCTION skyhouse_alert_periods AS (only_rule, first_judged, last_judged) -> (
    WITH
        assumeNotNull((
            SELECT CAST(
                groupArray((rule, scope, skyhouse_star_pattern(concat(scope, ' ', name_pattern)), measure, comparison, threshold, bad_minutes, of_minutes, min_requests, severity)),
                'Array(Tuple(rule String, scope String, pattern String, measure String, comparison String, threshold Float64, bad_minutes UInt32, of_minutes UInt32, min_requests UInt32, severity String))'
            )
            FROM (SELECT * FROM setting_alert_rules FINAL WHERE if(only_rule = '', enabled, rule = only_rule) ORDER BY rule)
        )) AS _rules,
        -- A scope is read as far back as its longest rule looks. One without rules begins after the end.
        assumeNotNull((
            SELECT minMap(map(wanted.1, wanted.2))
            FROM system.one
            ARRAY JOIN arrayConcat(
                arrayMap(
                    r -> (multiIf(r.measure = 'silent', 'silent', endsWith(r.measure, '_to_usual'), 'usual', r.scope), toDateTime(first_judged - 60 * (r.of_minutes - 1))),
                    _rules
                ),
                arrayMap(part -> (part, toDateTime(last_judged + 30 * 86400)), ['app', 'service', 'instance', 'endpoint', 'database', 'call', 'objective', 'silent', 'usual'])
            ) AS wanted
        )) AS _first,
        bad AS (
            SELECT
                number, name, any(app) AS app_code, any(owning_service) AS service_name, any(example) AS example_key,
                arraySort(groupArray((time, measures[_rules.measure[number]]))) AS minutes
            FROM
            (
                SELECT * FROM skyhouse_alert_measures(_first, last_judged)
                UNION ALL
                SELECT * FROM skyhouse_unusual_measures(_first['usual'], last_judged)
                UNION ALL
                SELECT * FROM skyhouse_silent_measures(_first['silent'], last_judged)
                UNION ALL
                SELECT * FROM skyhouse_burn_measures(_first['objective'], last_judged)
                UNION ALL
                SELECT 'loader', 'skyhouse', '', '', '', toDateTime(last_judged), toUInt64(4294967295), map('delay_seconds', toFloat64(now() - loaded_through))
                FROM judged_minute
                WHERE loaded_through > 0
            )
            ARRAY JOIN multiMatchAllIndices(concat(scope, ' ', name), _rules.pattern) AS number
            WHERE mapContains(measures, _rules.measure[number]) AND requests >= _rules.min_requests[number] AND if(
                _rules.comparison[number] = '>',
                measures[_rules.measure[number]] > _rules.threshold[number],
                measures[_rules.measure[number]] < _rules.threshold[number]
            )
            GROUP BY number, name
        ),
        _rules[number] AS _rule,
        -- Each bad minute that has enough others before it keeps the alert on until the first of those is too old.
        arrayFilter(
            stretch -> stretch.1 <= stretch.2,
            arrayMap(
                (minute, first) -> (minute.1, first.1 + 60 * (_rule.of_minutes - 1), minute.2),
                arraySlice(minutes, _rule.bad_minutes),
                arrayResize(minutes, greatest(toInt64(length(minutes) - _rule.bad_minutes + 1), 0))
            )
        ) AS _stretches
    SELECT
        _rule.rule AS rule, _rule.scope AS scope, name, _rule.severity AS severity,
        period[1].1 + 60 AS since,
        if(period[-1].2 >= last_judged, NULL, period[-1].2 + 120) AS until,
        period[-1].3 AS value,
        _rule.threshold AS threshold,
        app_code, service_name, example_key,
        period[-1].1 AS last_bad_minute,
        match(_rule.measure, 'error|burn') AS is_about_errors
    FROM bad
    ARRAY JOIN arraySplit((this, earlier) -> this.1 > earlier.2 + 60, _stretches, arrayShiftRight(_stretches, 1)) AS period
    WHERE period[-1].2 >= first_judged
)
