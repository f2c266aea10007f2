-- When one rule, or with '' every enabled rule, fired between two minutes. alert_judge and alert_trial share it.
-- It is a query that migrate writes into their FROM, since on ClickHouse 25.8 a view cannot call a view with parameters.
CREATE FUNCTION skyhouse_alert_periods AS (only_rule, first_judged, last_judged, loaded_until) -> (
    WITH
        (SELECT any(rules) FROM alert_rule_lists WHERE list = only_rule) AS _rules,
        (SELECT any(looks_back) FROM alert_rule_lists WHERE list = only_rule) AS _looks_back,
        bad AS (
            SELECT
                number, name, any(app) AS app_code, any(owning_service) AS service_name, any(example) AS example_key,
                arraySort(groupArray((time, measures[_rules.measure_key[number]]))) AS minutes,
                _rules[number] AS _rule
            FROM
            (
                SELECT * FROM skyhouse_alert_measures(first_judged, _looks_back, last_judged)
                UNION ALL
                SELECT * FROM skyhouse_unusual_measures(toDateTime(first_judged - _looks_back['usual']), last_judged)
                UNION ALL
                SELECT * FROM skyhouse_silent_measures(toDateTime(first_judged - _looks_back['silent']), last_judged)
                UNION ALL
                SELECT * FROM skyhouse_burn_measures(toDateTime(first_judged - _looks_back['objective']), last_judged)
                UNION ALL
                SELECT 'loader', 'skyhouse', '', '', '', toDateTime(last_judged), toUInt64(4294967295), skyhouse_measures(['delay_seconds'], [now() - loaded_until])
                WHERE loaded_until > 0
                UNION ALL
                SELECT 'loader', concat(reason, ' in ', kafka_topic), '', '', '', toDateTime(last_judged), records, skyhouse_measures(['rejected_records'], [records])
                FROM mass_rejections
                WHERE only_rule = ''
            )
            -- The numbers are compared first, so that names and rules are copied only for bad minutes.
            ARRAY JOIN arrayFilter(
                n -> mapContains(measures, _rules.measure_key[n]) AND requests >= _rules.min_requests[n]
                    AND _rules.sign[n] * (measures[_rules.measure_key[n]] - _rules.threshold[n]) > 0,
                multiMatchAllIndices(concat(scope, ' ', name), _rules.pattern)
            ) AS number
            -- Vectorscan is quick for a thousand patterns, but has been seen to find too much.
            WHERE match(concat(scope, ' ', name), _rules.pattern[number])
            GROUP BY number, name
        ),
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
