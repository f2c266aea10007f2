-- A map draws only what has Server spans. So each call to a database, cache or queue gets one, in the name of its peer.
CREATE VIEW otel_service_map
(
    Timestamp          DateTime64(9)                            COMMENT 'As in otel_traces',
    SegmentTime        DateTime64(3)                            COMMENT 'As in otel_traces',
    TraceId            String                                   COMMENT 'As in otel_traces',
    SpanId             String                                   COMMENT 'As in otel_traces',
    ParentSpanId       String                                   COMMENT 'As in otel_traces',
    TraceState         String                                   COMMENT 'As in otel_traces',
    SpanName           String                                   COMMENT 'As in otel_traces',
    SpanKind           String                                   COMMENT 'As in otel_traces',
    ServiceName        String                                   COMMENT 'As in otel_traces',
    ResourceAttributes Map(LowCardinality(String), String)      COMMENT 'As in otel_traces',
    ScopeName          String                                   COMMENT 'As in otel_traces',
    ScopeVersion       String                                   COMMENT 'As in otel_traces',
    SpanAttributes     Map(LowCardinality(String), String)      COMMENT 'As in otel_traces',
    Duration           UInt64                                   COMMENT 'As in otel_traces',
    StatusCode         String                                   COMMENT 'As in otel_traces',
    StatusMessage      String                                   COMMENT 'As in otel_traces',
    `Events.Timestamp` Array(DateTime64(9))                     COMMENT 'As in otel_traces',
    `Events.Name`      Array(String)                            COMMENT 'As in otel_traces',
    `Events.Attributes` Array(Map(LowCardinality(String), String)) COMMENT 'As in otel_traces',
    `Links.TraceId`    Array(String)                            COMMENT 'As in otel_traces',
    `Links.SpanId`     Array(String)                            COMMENT 'As in otel_traces',
    `Links.TraceState` Array(String)                            COMMENT 'As in otel_traces',
    `Links.Attributes` Array(Map(LowCardinality(String), String)) COMMENT 'As in otel_traces'
) AS
SELECT
    * REPLACE (
        if(copy = 1, concat(span.SpanId, '-peer'), span.SpanId) AS SpanId,
        if(copy = 1, span.SpanId, span.ParentSpanId) AS ParentSpanId,
        if(copy = 1, 'Server', span.SpanKind) AS SpanKind,
        if(copy = 1, concat(span.SpanAttributes['skywalking.layer'], ' ', span.SpanAttributes['server.address']), span.ServiceName) AS ServiceName
    )
FROM otel_traces AS span
ARRAY JOIN range(1 + (span.SpanKind IN ('Client', 'Producer') AND span.SpanAttributes['skywalking.layer'] IN ('Database', 'Cache', 'MQ'))) AS copy
COMMENT 'otel_traces, with a span of their own for databases, caches and queues'
