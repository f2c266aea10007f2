-- It counts by the rule of dws_trace_call_min_mv. It parses the spans, so filter it on segment_start.
CREATE VIEW span_calls
(
    segment_start DateTime64(3) COMMENT 'Start of the segment',
    loaded_at     DateTime64(3) COMMENT 'When its batch was formed',
    time          DateTime      COMMENT 'Minute in which the span counts',
    calls         UInt64        COMMENT 'Calls that the span adds to that minute'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT
    start_time AS segment_start,
    loaded_at,
    toStartOfMinute(skyhouse_span_start(span.startTime, start_time, loaded_at)) AS time,
    toUInt64(if(span.spanType = 'Entry', greatest(length(span.refs), 1), 1)) AS calls
FROM dwd_trace_segment
ARRAY JOIN JSONExtract(
    spans, 'Array(Tuple(startTime Int64, spanType String, spanLayer String, peer String, skipAnalysis Bool, refs Array(Tuple(parentSpanId Int32))))'
) AS span
WHERE (span.spanType = 'Entry' OR (span.spanType = 'Exit' AND span.peer != ''))
  AND (NOT span.skipAnalysis OR (span.spanType = 'Exit' AND skyhouse_layer_name(span.spanLayer) IN ('Database', 'Cache', 'MQ')))
COMMENT 'The calls that each stored span counts for'
