-- Many agents tag every database as "sql". Then the id of the driver tells which it is.
CREATE FUNCTION skyhouse_database_type AS (db_type, component_id) ->
    multiIf(
        lower(db_type) NOT IN ('', 'sql'), lower(db_type),
        component_id IN (5, 33, 86, 87, 3008, 3012, 5012, 7003, 7013, 8004), 'mysql',
        component_id IN (22, 37, 3007, 3013, 7010, 7016), 'postgresql',
        component_id IN (6, 34), 'oracle',
        component_id IN (104, 3003, 3006, 3010), 'mssql',
        component_id IN (4, 32), 'h2',
        component_id IN (119, 120), 'clickhouse',
        component_id IN (69, 70), 'cassandra',
        component_id = 112, 'neo4j',
        component_id IN (9, 42, 4006), 'mongodb',
        component_id IN (47, 48, 77), 'elasticsearch',
        component_id IN (7, 30, 56, 57, 3005, 7017, 8006), 'redis',
        'sql'
    )
