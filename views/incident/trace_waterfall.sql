-- Spans are numbered by start time. Sorting by the numbers on the way from the root to a span puts
-- each below its parent. The way ends at a span that it has met, so a circle of refs hides nothing.
-- It does not read trace_spans: ClickHouse would look that view up in the reader's database.
CREATE VIEW trace_waterfall AS
WITH
    30 AS _width,
    200 AS _max_depth,
    _segments AS
    (
        SELECT
            segment_id, service, start_time,
            JSONExtract(spans, 'Array(Tuple(
                spanId Int32, parentSpanId Int32, startTime Int64, endTime Int64,
                refs Array(Tuple(parentTraceSegmentId String, parentSpanId Int32)),
                operationName String, isError Bool,
                tags Array(Tuple(key String, value String)),
                logs Array(Tuple(data Array(Tuple(key String, value String))))
            ))') AS span_list,
            skyhouse_caller_keys(span_list) AS caller_keys
        FROM
        (
            SELECT * FROM dwd_trace_segment WHERE trace_id = {trace_id:String}
            UNION ALL
            SELECT * FROM dwd_trace_segment WHERE has(linked_trace_ids, {trace_id:String})
        )
    ),
    (
        SELECT arraySort(groupUniqArray(CAST(
            (
                if(skyhouse_is_near(span.startTime, toUnixTimestamp64Milli(start_time)), span.startTime, toUnixTimestamp64Milli(start_time)),
                span.spanId,
                skyhouse_span_key(segment_id, span.spanId),
                skyhouse_parent_keys(segment_id, span.spanId, span.parentSpanId, caller_keys),
                skyhouse_span_ms(span.startTime, span.endTime, start_time),
                service,
                span.operationName,
                span.isError,
                if(span.isError, skyhouse_error_message(arrayFlatten(span.logs.data)), skyhouse_tag(span.tags, 'db.statement'))
            ),
            'Tuple(start_ms Int64, span_id Int32, key String, parent_keys Array(String), ms Int32,
                   service String, operation String, failed Bool, detail String)'
        )))
        FROM _segments
        ARRAY JOIN span_list AS span
    ) AS _spans,
    -- As a subquery this is a constant, which a lambda does not copy for each row.
    (
        SELECT arrayMap(
            keys -> arrayFirst(found -> found > 0, arrayMap(key -> toUInt32(indexOf(_spans.key, key)), keys)),
            _spans.parent_keys
        )
    ) AS _parents,
    arrayFold(
        (way, step) -> if(_parents[way[1]] = 0 OR has(way, _parents[way[1]]), way, arrayPushFront(way, _parents[way[1]])),
        range(least(length(_spans), _max_depth)),
        [position]
    ) AS _way,
    arrayMin(_spans.start_ms) AS _trace_start_ms,
    greatest(arrayMax(arrayMap(each -> each.start_ms + each.ms, _spans)) - _trace_start_ms, 1) AS _trace_ms,
    least(toUInt64(toFloat64(at_ms) * _width / _trace_ms), _width - 1) AS _bar_from,
    greatest(toUInt64(toFloat64(at_ms + ms) * _width / _trace_ms), _bar_from + 1) AS _bar_to,
    [if(_parents[position] = 0 AND notEmpty(s.parent_keys), 'parent missing', ''), if(s.failed, 'FAILED', ''), s.detail] AS _notes
SELECT
    skyhouse_printable(s.service) AS service,
    concat(repeat('· ', length(_way) - 1), skyhouse_printable(s.operation)) AS operation,
    s.start_ms - _trace_start_ms AS at_ms,
    s.ms AS ms,
    concat(repeat(' ', _bar_from), repeat('█', toUInt64(_bar_to - _bar_from))) AS timeline,
    leftUTF8(skyhouse_printable(arrayStringConcat(arrayFilter(part -> part != '', _notes), ': ')), 80) AS note
FROM system.one
ARRAY JOIN _spans AS s, arrayEnumerate(_spans) AS position
ORDER BY _way
COMMENT 'trace_waterfall(trace_id): the spans as an indented tree with a timeline, for a terminal'
