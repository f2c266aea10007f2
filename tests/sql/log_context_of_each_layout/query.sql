SELECT left(body, 30) AS start, level, trace_id, segment_id, span_id FROM logs ORDER BY time;
