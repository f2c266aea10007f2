-- The page asks for each {name:Type} in a box of its own. It selects no database, so that is one of them.
-- A chart gives epoch seconds, a label and a value, ordered by the first two.
CREATE VIEW dashboards
(
    title String COMMENT 'Title of the chart',
    query String COMMENT 'Its query'
) AS
WITH
    'time >= now() - {seconds:UInt32}' AS _in_period,
    'skyhouse_step(now() - {seconds:UInt32}, now())' AS _step,
    'toUInt32(toStartOfInterval(time, toIntervalSecond({rounding:UInt32}))) AS t' AS _bucket,
    concat('60 / greatest({rounding:UInt32}, ', _step, ')') AS _per_minute,
    'toString(skyhouse_whole_service(app_code, environment, data_center, service_name))' AS _whole_service,
    (concat('rollup_states WHERE rollup = \'service\' AND step = ', _step), _whole_service) AS _services,
    (concat('rollup_states WHERE rollup = \'sql\' AND step = ', _step), _whole_service) AS _statements,
    -- Each has a title and its parts: a source with its label, and a value.
    [
        ('Requests per minute', [(_services, concat('sum(request_count) * ', _per_minute))]),
        ('Failed requests, %', [(_services, 'round(100 * sum(error_count) / sum(request_count), 2)')]),
        -- Merging the histograms of a year would take seconds, so a long range shows the worst hour of each point.
        ('Latency, 95th percentile, ms', [
            ((concat('dws_trace_service_min_state WHERE ', _step, ' = 60'), _whole_service), 'toFloat64(quantilesBFloat16Merge(0.5, 0.95, 0.99)(used_time_quantiles)[2])'),
            ((concat('dws_trace_service_hour WHERE ', _step, ' = 3600'), _whole_service), 'toFloat64(max(p95_used_time))')
        ]),
        ('Apdex', [(_services, 'round((sum(satisfied_count) + sum(tolerant_count) / 2) / sum(request_count), 3)')]),
        ('Slow SQL per minute', [(_statements, concat('sum(slow_count) * ', _per_minute))]),
        ('Seconds in SQL per minute', [(_statements, concat('sum(total_used_time) / 1000 * ', _per_minute))]),
        ('Time in garbage collection of the worst instance, %', [(('dws_jvm_min WHERE true', _whole_service), 'max(gc_ms) / 600')]),
        ('Error logs per minute', [(('logs WHERE true', 'toString(service)'), 'countIf(skyhouse_is_error_level(level)) * 60 / {rounding:UInt32}')])
    ] AS _by_service
SELECT chart.1 AS title, chart.2 AS query
FROM system.one
ARRAY JOIN arrayPushBack(
    arrayMap(
        c -> (c.1, concat(
            'SELECT * FROM (\n',
            arrayStringConcat(
                arrayMap(
                    part -> concat(
                        'SELECT ', _bucket, ',\n    ', part.1.2, ' AS label,\n    ', part.2, ' AS value\n',
                        'FROM {database:Identifier}.', part.1.1, '\n',
                        '  AND ', _in_period, ' AND position(label, {service:String}) > 0\nGROUP BY t, label\n'
                    ),
                    c.2
                ),
                'UNION ALL\n'
            ),
            ') ORDER BY t, label'
        )),
        _by_service
    ),
    ('Seconds behind Kafka', concat(
        'WITH toDateTime(loaded_at) AS time\n',
        'SELECT ', _bucket, ',\n    toString(landing_table) AS label,\n',
        '    max(dateDiff(\'millisecond\', loaded_through, recorded_at)) / 1000 AS value\n',
        'FROM {database:Identifier}.loader_attempts\n',
        'WHERE ', _in_period, ' AND state = \'done\' AND loaded_through > 0\n',
        'GROUP BY t, label\nORDER BY t, label'
    ))
) AS chart
COMMENT 'Charts for the /dashboard page of ClickHouse. dashboard_link gives its address'
