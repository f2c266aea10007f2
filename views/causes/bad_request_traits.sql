-- The empty trait is on every segment, and gives the totals. A status code is the symptom itself, so it is left out.
CREATE VIEW bad_request_traits AS
SELECT service, trait, bad_count, bad_percent, good_percent, example_trace_id
FROM
(
    WITH
        arrayFlatten(JSONExtract(spans, 'Array(Tuple(tags Array(Tuple(key String, value String))))').tags) AS _tags,
        is_error = 0 OR latency > {slow_ms:UInt32} AS _is_bad
    SELECT
        service,
        arrayJoin(arrayDistinct(arrayConcat(
            ['', concat('instance=', service_instance_id), concat('endpoint=', endpoint_group)],
            arrayMap(
                tag -> leftUTF8(concat(tag.key, '=', tag.value), 200),
                arrayFilter(tag -> tag.key NOT IN ('http.status_code', 'status_code', 'http.status.msg', 'rpc.status_code'), _tags)
            )
        ))) AS trait,
        countIf(_is_bad) AS bad_count,
        countIf(NOT _is_bad) AS good_count,
        maxIf(trace_id, _is_bad) AS example_trace_id,
        round(100 * bad_count / max(bad_count) OVER _service, 1) AS bad_percent,
        round(100 * good_count / max(good_count) OVER _service, 1) AS good_percent
    FROM dwd_trace_segment
    WHERE start_time >= {since:DateTime64(3)} AND start_time < {until:DateTime64(3)} AND NOT is_excluded
    GROUP BY service, trait
    HAVING bad_count >= 3
    WINDOW _service AS (PARTITION BY service)
)
WHERE bad_percent >= 2 * good_percent AND bad_percent >= good_percent + 10
ORDER BY bad_percent - good_percent DESC, bad_count DESC, service, trait
COMMENT 'bad_request_traits(since, until, slow_ms): the tags, instances and endpoints that are far more common in failed or slow segments'
