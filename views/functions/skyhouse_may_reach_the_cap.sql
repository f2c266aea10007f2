-- Whether some service may run out of places in a rollup, given a query for the service_key and name_key of a batch's names.
-- It errs towards yes. As a constant, a no spares the insert from planning and running the exact count.
-- It joins, because a UNION would break the materialized views after DETACH and ATTACH.
CREATE FUNCTION skyhouse_may_reach_the_cap AS (rollup_name, batch_names) -> assumeNotNull((
    SELECT count() > 0
    FROM (SELECT service_key, uniqExact(name_key) AS arriving_names FROM batch_names GROUP BY service_key) AS arriving
    LEFT JOIN
    (
        SELECT service_key, uniqExact(endpoint_key) AS known_names FROM known_endpoints WHERE rollup = rollup_name GROUP BY service_key
    ) AS known USING (service_key)
    WHERE arriving_names + ifNull(known_names, 0) > skyhouse_max_endpoints()
))
