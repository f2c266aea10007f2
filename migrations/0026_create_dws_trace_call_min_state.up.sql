CREATE TABLE IF NOT EXISTS dws_trace_call_min_state
(
    time                DateTime
        COMMENT 'Start of the span, rounded down to the minute' CODEC(Delta, ZSTD(1)),
    kind                Enum8('service' = 1, 'consumer' = 2, 'database' = 3, 'cache' = 4, 'queue' = 5, 'client' = 6)
        COMMENT 'service and consumer come from Entry spans, the rest from Exit spans',
    source              LowCardinality(String)
        COMMENT 'Calling service, or 0 for traffic from outside',
    target              LowCardinality(String)
        COMMENT 'Called service, or the peer of an Exit span',
    source_endpoint     LowCardinality(String)
        COMMENT 'Calling endpoint, grouped',
    target_endpoint     LowCardinality(String)
        COMMENT 'Operation name of the span, grouped',
    address             LowCardinality(String)
        COMMENT 'Address that the caller used. For a consumer, that of the broker',
    component_id        Int32
        COMMENT 'The componentId of the span',
    request_count       SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Calls' CODEC(T64, ZSTD(1)),
    error_count         SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Those whose span failed' CODEC(T64, ZSTD(1)),
    total_used_time     SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Sum of their latencies in ms' CODEC(T64, ZSTD(1)),
    max_used_time       SimpleAggregateFunction(max, Int32)
        COMMENT 'Highest latency in ms' CODEC(T64, ZSTD(1)),
    used_time_quantiles AggregateFunction(quantilesBFloat16(0.5, 0.95, 0.99), Int32)
        COMMENT 'Histogram of the latencies, within 0.8% at any size',
    over_1s_count       SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Calls above 1 s' CODEC(T64, ZSTD(1)),
    over_3s_count       SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Calls above 3 s' CODEC(T64, ZSTD(1)),
    over_5s_count       SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Calls above 5 s' CODEC(T64, ZSTD(1)),
    last_loaded_at      SimpleAggregateFunction(max, DateTime64(3))
        COMMENT 'Load time of the latest batch counted here'
)
ENGINE = AggregatingMergeTree
PARTITION BY toDate(time, 'UTC')
ORDER BY (time, kind, source, target, source_endpoint, target_endpoint, address, component_id)
TTL toDateTime(time, 'UTC') + INTERVAL 7 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1,
    -- docs/performance.md explains these.
    default_compression_codec = 'ZSTD(1)',
    merge_selector_base = 25
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'Unmerged sums and states. Query dws_trace_call_min and dws_trace_client_call_min'
