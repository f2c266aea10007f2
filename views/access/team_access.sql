-- A team gets only what is known to be safe: tables whose rows name a service, under a row policy, and views that
-- run with the reader's rights. So a table or a definer's view that is added later stays closed.
CREATE VIEW team_access
(
    database   String COMMENT 'Its database',
    table      String COMMENT 'Table or view that a team may read',
    row_filter String COMMENT 'Condition of its row policy. Empty if it needs none'
) AS
WITH
    toString(tuple(concat('{front}', '_team_'))) AS _prefix,
    toString(tuple(concat('{front}', '.service_teams'))) AS _dictionary,
    hasAll(columns, ['kind', 'source', 'target']) AS _has_calls,
    hasAll(columns, ['app_code', 'service_name']) AS _has_names,
    -- A row belongs to the service that reported it.
    multiIf(
        _has_calls, 'if(toString(kind) IN (\'service\', \'consumer\'), target, source)',
        t.name = 'dwd_trace_topology', 'target',
        has(columns, 'service'), 'service',
        ''
    ) AS _whole_name,
    multiIf(
        _has_calls AND _has_names, ['if(kind = \'\', app_code, skyhouse_app_code({}))', 'if(kind = \'\', service_name, skyhouse_service_name({}))'],
        _has_names, ['app_code', 'service_name'],
        _whole_name != '', ['skyhouse_app_code({})', 'skyhouse_service_name({})'],
        t.name = 'dws_trace_app_min_state', ['app_code', '\'\''],
        []
    ) AS _key,
    arrayMap(part -> concat('CAST(', replaceAll(part, '{}', _whole_name), ' AS String)'), _key) AS _names,
    t.engine LIKE '%MergeTree' OR (t.engine = 'Distributed' AND t.name IN (SELECT name FROM system.tables WHERE database = '{local}' AND engine LIKE '%MergeTree')) AS _is_stored
SELECT
    t.database AS database,
    t.name AS table,
    multiIf(
        t.name = 'trace_teams',
        concat('hasAny(enabledRoles(), arrayMap(team -> concat(', _prefix, ', team), mapKeys(segment_counts)))'),
        _is_stored AND notEmpty(_key),
        concat(
            'has(enabledRoles(), concat(', _prefix, ', dictGetOrDefault(', _dictionary, ', \'team\', sipHash64(', _names[1], ', ', _names[2], '), ',
            'dictGet(', _dictionary, ', \'team\', sipHash64(', _names[1], ', \'\')))))'
        ),
        ''
    ) AS row_filter
FROM system.tables AS t
LEFT JOIN
(
    SELECT database, table, groupArray(name) AS columns FROM system.columns WHERE database IN ('{front}', '{local}') GROUP BY database, table
) AS c ON c.database = t.database AND c.table = t.name
WHERE t.database IN ('{front}', '{local}') AND (
    row_filter != ''
    OR (t.engine = 'View' AND NOT match(t.create_table_query, 'SQL SECURITY (?:DEFINER|NONE)'))
    OR t.name IN ('setting_alert_rules', 'setting_alert_silences', 'masked_value')
)
SETTINGS join_use_nulls = 0
COMMENT 'What the role of the teams may read'
