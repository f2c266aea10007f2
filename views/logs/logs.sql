-- Every other view reads logs through this one. To use a log table that you already have,
-- select these columns from it here. docs/how-to/query-logs.md has an example.
CREATE VIEW logs
(
    time                DateTime64(3)                       COMMENT 'When it was written',
    service             LowCardinality(String)              COMMENT 'Whole name of the service',
    service_instance_id LowCardinality(String)              COMMENT 'Its instance',
    level               LowCardinality(String)              COMMENT 'Level in upper case, or empty',
    body                String                              COMMENT 'The text',
    tags                Map(LowCardinality(String), String) COMMENT 'Its tags',
    trace_id            String                              COMMENT 'Its trace, or empty',
    segment_id          String                              COMMENT 'Its segment, or empty',
    span_id             Int32                               COMMENT 'Its span, or -1'
) AS
SELECT time, service, service_instance_id, level, body, tags, trace_id, segment_id, span_id
FROM dwd_log
COMMENT 'Log records, wherever they are stored'
