CREATE VIEW insert_edges
(
    source    Tuple(database String, name String) COMMENT 'Table or materialized view that rows come from',
    target    Tuple(database String, name String) COMMENT 'Where they go next',
    from_view Bool                                COMMENT 'The source is a materialized view'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    '(\\w+|`(?:[^`\\\\]|\\\\.)*`)' AS _name,
    -- Older servers name the target of a materialized view only in its text, which takes ten times as long to read.
    arrayMap(
        quoted -> replaceRegexpAll(quoted, '^`|`$|\\\\(.)', '\\1'),
        extractGroups(create_table_query, concat('^CREATE MATERIALIZED VIEW ', _name, '\\.', _name, ' TO ', _name, '\\.', _name))
    ) AS _names
SELECT
    (database, name) AS source,
    /* since 26.7: if(true, (target_database, target_table), */
    if(empty(_names), (database, concat('.inner_id.', toString(uuid))), (_names[3], _names[4]))
    /* since 26.7: ) */ AS target,
    true AS from_view
FROM system.tables
WHERE engine = 'MaterializedView'
UNION ALL
SELECT (database, name), arrayJoin(arrayZip(dependencies_database, dependencies_table)), false
FROM system.tables
WHERE engine != 'View'
COMMENT 'Each step that inserted rows take on this server: from a table to its materialized views, and from a view to its table'
