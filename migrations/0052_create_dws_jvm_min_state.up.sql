CREATE TABLE IF NOT EXISTS dws_jvm_min_state
(
    time                 DateTime
        COMMENT 'Time of the samples, rounded down to the minute' CODEC(Delta, ZSTD(1)),
    app_code             LowCardinality(String)
        COMMENT 'Application: the first part of the service name',
    environment          LowCardinality(String)
        COMMENT 'Environment, if the second part starts with one from setting_environments',
    data_center          LowCardinality(String)
        COMMENT 'Data centre: the second of three parts, less the environment',
    service_name         LowCardinality(String)
        COMMENT 'The rest of the service name',
    service_ip           LowCardinality(String)
        COMMENT 'Address of the instance',
    service_instance_id  LowCardinality(String)
        COMMENT 'Instance name, as sent',
    sample_count         SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Samples, of which an agent takes one a second',
    total_cpu_percent    SimpleAggregateFunction(sum, Float64)
        COMMENT 'Sum of their CPU use',
    max_cpu_percent      SimpleAggregateFunction(max, Float64)
        COMMENT 'Highest CPU use, in percent of all cores',
    min_heap_bytes       SimpleAggregateFunction(min, Int64)
        COMMENT 'Least heap in use, which is close to what survives a collection',
    max_heap_bytes       SimpleAggregateFunction(max, Int64)
        COMMENT 'Most heap in use',
    heap_limit_bytes     SimpleAggregateFunction(max, Int64)
        COMMENT 'Most that the heap may grow to, or -1',
    max_non_heap_bytes   SimpleAggregateFunction(max, Int64)
        COMMENT 'Most memory in use outside the heap',
    young_gc_count       SimpleAggregateFunction(sum, Int64)
        COMMENT 'Collections of the young generation',
    young_gc_ms          SimpleAggregateFunction(sum, Int64)
        COMMENT 'Time that they took',
    old_gc_count         SimpleAggregateFunction(sum, Int64)
        COMMENT 'Collections of the old generation',
    old_gc_ms            SimpleAggregateFunction(sum, Int64)
        COMMENT 'Time that they took',
    gc_count             SimpleAggregateFunction(sum, Int64)
        COMMENT 'All collections, also those of a collector without generations',
    gc_ms                SimpleAggregateFunction(sum, Int64)
        COMMENT 'Time that they took',
    max_threads          SimpleAggregateFunction(max, Int64)
        COMMENT 'Most live threads',
    max_runnable_threads SimpleAggregateFunction(max, Int64)
        COMMENT 'Most runnable threads',
    max_blocked_threads  SimpleAggregateFunction(max, Int64)
        COMMENT 'Most threads that waited for a lock',
    max_loaded_classes   SimpleAggregateFunction(max, Int64)
        COMMENT 'Most loaded classes',
    last_loaded_at       SimpleAggregateFunction(max, DateTime64(3))
        COMMENT 'Load time of the latest batch counted here'
)
ENGINE = AggregatingMergeTree
PARTITION BY toDate(time, 'UTC')
ORDER BY (time, app_code, environment, data_center, service_name, service_ip, service_instance_id)
TTL toDateTime(time, 'UTC') + INTERVAL 30 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1,
    -- docs/performance.md explains these.
    default_compression_codec = 'ZSTD(1)',
    merge_selector_base = 25
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'Unmerged sums. Query dws_jvm_min'
