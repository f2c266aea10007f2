-- The checks, the hour rollups and skyhouse rebuild all go by this reading of the TTLs.
-- A rule with WHERE or GROUP BY counts like any other, since it leaves only a part of the rows.
CREATE VIEW table_retention
(
    table                  String                COMMENT 'Stored table',
    kept_seconds           Nullable(UInt64)      COMMENT 'Its shortest TTL. NULL for none, and 0 for one that cannot be read',
    first_full_day         Date                  COMMENT 'First day of which no row has expired',
    full_since             DateTime              COMMENT 'From when the checks expect every row: that day, or a minute if the TTL is under two days',
    expired_before         DateTime              COMMENT 'Its TTL may have taken rows that are older. 1970 for none',
    columns_expired_before Map(String, DateTime) COMMENT 'Likewise for each column that has a TTL',
    newest_row             Nullable(DateTime)    COMMENT 'Time of the newest row on this node, or NULL if all have expired'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    -- Texts go first, so that a comment or a condition cannot pass for a rule.
    replaceRegexpAll(t.create_table_query, $re$'(\d+)'|'(?:[^'\\]|\\.)*'$re$, '\'\\1\'') AS _definition,
    extractAll(extract(_definition, $re$\) ENGINE = .*? TTL (.*?)(?: SETTINGS .*| COMMENT .*)?\z$re$), '[(),]|[^(),]+') AS _tokens,
    arrayMap(
        tokens -> arrayStringConcat(tokens),
        arraySplit((token, depth) -> token = ',' AND depth = 0, _tokens, arrayCumSum(arrayMap(token -> (token = '(') - (token = ')'), _tokens)))
    ) AS _items,
    -- Commas also part the keys and assignments of a GROUP BY.
    arrayFilter(
        (item, groupings) -> NOT match(item, ' TO (DISK|VOLUME) | RECOMPRESS ') AND (groupings = 0 OR match(item, ' GROUP BY |^[^=]*toInterval')),
        _items, arrayCumSum(arrayMap(item -> match(item, ' GROUP BY '), _items))
    ) AS _rules,
    -- Each is a column, or '' for whole rows, and its expression.
    arrayConcat(
        arrayMap(rule -> ['', replaceRegexpOne(rule, ' (WHERE|GROUP BY) .*', '')], _rules),
        extractAllGroups(extract(_definition, $re$^(.*?)\) ENGINE = $re$), '`([^`]+)` [^`]*? TTL ([^`]*)')
    ) AS _ttls
SELECT
    table,
    if(has(names, ''), arrayMin(arrayFilter((_, name) -> name = '', seconds, names)), NULL) AS kept_seconds,
    greatest(
        toDate(counted_since - 1, 'UTC') + 1,
        -- A retention that was raised from the shipped week does not bring back what had expired.
        least(toDate(now(), 'UTC') - 6, ifNull(oldest_day + 1, toDate(now(), 'UTC')))
    ) AS first_full_day,
    if(counted_since > now() - INTERVAL 47 HOUR, toStartOfMinute(counted_since) + 120, toDateTime(first_full_day, 'UTC')) AS full_since,
    arrayMax(arrayFilter((_, name) -> name = '', horizons, names)) AS expired_before,
    mapFilter((name, _) -> name != '', mapFromArrays(names, horizons)) AS columns_expired_before,
    newest_row
FROM
(
    SELECT
        table, names, seconds, oldest_day, newest_row,
        arrayMap((ttl, kept) -> skyhouse_expired_before(ttl, kept), expressions, seconds) AS horizons,
        -- Without these columns, a row no longer counts.
        greatest(toDateTime(1, 'UTC'), arrayMax(arrayFilter(
            (_, name) -> name IN ('', 'sql_span_count', 'segment_minute', 'samples', 'request_count', 'sample_count'), horizons, names
        ))) AS counted_since
    FROM
    (
        SELECT table, arrayMap(ttl -> ttl[1], ttls) AS names, arrayMap(ttl -> ttl[2], ttls) AS expressions, arrayMap(ttl -> skyhouse_ttl_seconds(ttl[2]), ttls) AS seconds
        FROM (SELECT t.name AS table, _ttls AS ttls FROM system.tables AS t WHERE t.database = '{local}' AND t.engine LIKE '%MergeTree')
    ) AS rules
    LEFT JOIN
    (
        SELECT
            table AS stored_table,
            min(toDateOrNull(partition)) AS oldest_day,
            maxOrNullIf(max_time, rows > 0 AND (delete_ttl_info_max = 0 OR delete_ttl_info_max > now())) AS newest_row
        FROM system.parts
        WHERE active AND database = '{local}'
        GROUP BY stored_table
    ) AS parts ON stored_table = table
)
COMMENT 'How long each table keeps rows by its TTL, and since when none has expired'
