-- Every other view reads logs through this one. To use a log table that you already have,
-- select these columns from it here. docs/how-to/query-logs.md has an example.
CREATE VIEW logs AS
SELECT time, service, service_instance_id, level, body, tags, trace_id, segment_id, span_id
FROM dwd_log
COMMENT 'Log records, wherever they are stored'
