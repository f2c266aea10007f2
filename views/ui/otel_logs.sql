CREATE VIEW otel_logs
(
    Timestamp          DateTime64(3)                       COMMENT 'When it was written',
    TraceId            String                              COMMENT 'Its trace, or empty',
    SpanId             String                              COMMENT 'Its span, or empty',
    SeverityText       LowCardinality(String)              COMMENT 'Level in upper case, or empty',
    ServiceName        LowCardinality(String)              COMMENT 'Whole name of the service',
    Body               String                              COMMENT 'The text',
    ResourceAttributes Map(LowCardinality(String), String) COMMENT 'Its service and instance',
    LogAttributes      Map(LowCardinality(String), String) COMMENT 'Its tags'
) AS
SELECT
    time AS Timestamp,
    trace_id AS TraceId,
    if(segment_id = '' OR span_id < 0, '', skyhouse_span_key(segment_id, span_id)) AS SpanId,
    level AS SeverityText,
    service AS ServiceName,
    body AS Body,
    map('service.name', service, 'service.instance.id', service_instance_id) AS ResourceAttributes,
    tags AS LogAttributes
FROM (SELECT * FROM logs)
COMMENT 'Log records, in the shape of the ClickHouse exporter of OpenTelemetry'
