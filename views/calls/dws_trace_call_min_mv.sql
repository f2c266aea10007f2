CREATE MATERIALIZED VIEW dws_trace_call_min_mv TO dws_trace_call_min_state
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    skyhouse_may_reach_the_cap('call', (
        SELECT skyhouse_reporter_key(kind, source, target) AS service_key, cityHash64(CAST(arrayJoin([source_endpoint, target_endpoint]) AS String)) AS name_key
        FROM grouped_calls
    )) AS _may_reach_the_cap,
    _past_the_cap AS (
        SELECT arrayJoin(skyhouse_turned_away(new_names, free_places)) AS endpoint_key
        FROM
        (
            SELECT
                skyhouse_new_names(endpoint_key, uses, first_loaded_at, replayed, placed_on, waits) AS new_names,
                skyhouse_free_places(uses, replayed, placed_on) AS free_places
            FROM
            (
                SELECT
                    skyhouse_reporter_key(kind, source, target) AS service_key, skyhouse_endpoint_key(service_key, name) AS endpoint_key,
                    sum(request_count) AS uses, min(last_loaded_at) AS first_loaded_at, max(is_replay) AS replayed
                FROM grouped_calls
                ARRAY JOIN [source_endpoint, target_endpoint] AS name, [source_has_rule, target_has_rule] AS has_rule
                WHERE name != '' AND NOT has_rule
                GROUP BY service_key, endpoint_key
            ) AS arriving
            FULL JOIN (SELECT * FROM endpoint_standing WHERE rollup = 'call') AS standing USING (service_key, endpoint_key)
            GROUP BY service_key
        )
        SETTINGS join_use_nulls = 0
    )
SELECT * EXCEPT names, names[1] AS source_endpoint, names[2] AS target_endpoint
FROM
(
    SELECT
        * EXCEPT (source_endpoint, target_endpoint, source_has_rule, target_has_rule, is_replay),
        -- Both at once, since each mention of _past_the_cap would run it.
        arrayMap(
            name -> if(
                _may_reach_the_cap AND skyhouse_endpoint_key(skyhouse_reporter_key(kind, source, target), name) IN (SELECT endpoint_key FROM _past_the_cap),
                '{other}', name
            ),
            [source_endpoint, target_endpoint]
        ) AS names
    FROM grouped_calls
)
COMMENT 'Internal. Fills the call rollup, and caps its endpoint names'
