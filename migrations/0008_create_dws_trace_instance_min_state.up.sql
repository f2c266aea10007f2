CREATE TABLE IF NOT EXISTS dws_trace_instance_min_state
(
    time                DateTime
        COMMENT 'Start time, rounded down to the minute' CODEC(Delta, ZSTD(1)),
    app_code            LowCardinality(String)
        COMMENT 'Application: the first part of the service name',
    environment         LowCardinality(String)
        COMMENT 'Environment, if the second part starts with one from setting_environments',
    data_center         LowCardinality(String)
        COMMENT 'Data centre: the second of three parts, less the environment',
    service_name        LowCardinality(String)
        COMMENT 'The rest of the service name',
    service_ip          LowCardinality(String)
        COMMENT 'Address of the instance',
    request_count       SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Segments' CODEC(T64, ZSTD(1)),
    error_count         SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Those that failed' CODEC(T64, ZSTD(1)),
    total_used_time     SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Sum of their latencies in ms' CODEC(T64, ZSTD(1)),
    max_used_time       SimpleAggregateFunction(max, Int32)
        COMMENT 'Highest latency in ms' CODEC(T64, ZSTD(1)),
    used_time_quantiles AggregateFunction(quantilesBFloat16(0.5, 0.95, 0.99), Int32)
        COMMENT 'Histogram of the latencies, within 0.8% at any size',
    entry_count         SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Segments with an Entry span' CODEC(T64, ZSTD(1)),
    timeout_count       SimpleAggregateFunction(sum, Nullable(UInt64))
        COMMENT 'Segments slower than their timeout, NULL if none is set',
    last_loaded_at      SimpleAggregateFunction(max, DateTime64(3))
        COMMENT 'Load time of the latest batch counted here'
)
ENGINE = AggregatingMergeTree
PARTITION BY toDate(time, 'UTC')
ORDER BY (time, app_code, environment, data_center, service_name, service_ip)
TTL toDateTime(time, 'UTC') + INTERVAL 7 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1,
    -- docs/performance.md explains these.
    default_compression_codec = 'ZSTD(1)',
    merge_selector_base = 25
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'Unmerged sums and states. Query dws_trace_instance_min'
