CREATE VIEW table_retention
(
    table          String           COMMENT 'Stored table',
    kept_seconds   Nullable(UInt64) COMMENT 'Its TTL, or NULL for none',
    first_full_day Date             COMMENT 'First day of which no row has expired'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    map('Second', 1, 'Minute', 60, 'Hour', 3600, 'Day', 86400, 'Week', 604800, 'Month', 2419200, 'Quarter', 7689600, 'Year', 31536000) AS _seconds,
    extractAllGroups(extract(t.engine_full, ' TTL (.*)'), 'toInterval(\\w+)\\((\\d+)\\)( TO | RECOMPRESS )?') AS _rules,
    arrayMap(rule -> _seconds[rule[1]] * toUInt32(rule[2]), arrayFilter(rule -> rule[3] = '', _rules)) AS _deletes_after
SELECT
    t.name AS table,
    if(empty(_deletes_after), NULL, arrayMin(_deletes_after)) AS kept_seconds,
    toDate(greatest(
        toDate(toDateTime(greatest(toInt64(now()) - ifNull(toInt64(kept_seconds), toInt64(now())), 0)), 'UTC') + 1,
        -- A retention that was raised from the shipped week does not bring back what had expired.
        least(toDate(now(), 'UTC') - 6, ifNull(p.oldest_day + 1, toDate(now(), 'UTC')))
    )) AS first_full_day
FROM system.tables AS t
LEFT JOIN
(
    SELECT table, min(toDateOrNull(partition)) AS oldest_day
    FROM system.parts
    WHERE active AND database = '{local}'
    GROUP BY table
) AS p ON p.table = t.name
WHERE t.database = '{local}' AND t.engine LIKE '%MergeTree'
COMMENT 'How long each table keeps rows by its TTL, and the first day in UTC of which none has expired'
