-- Whether some service may run out of places in a rollup, given a query for a batch's (service_key, a key for each of its names).
-- It errs towards yes. As a constant, a no spares the insert from planning and running the exact count.
CREATE FUNCTION skyhouse_may_reach_the_cap AS (rollup_name, batch_names) -> assumeNotNull((
    SELECT count() > 0
    FROM
    (
        SELECT service_key
        FROM (SELECT service_key, endpoint_key FROM known_endpoints WHERE rollup = rollup_name UNION ALL SELECT * FROM batch_names)
        GROUP BY service_key
        HAVING uniqExact(endpoint_key) > skyhouse_max_endpoints()
    )
))
