-- One table for the four hour rollups. Each leaves the keys and measures of the others empty.
-- An hour is written whole whenever its minutes change, so a newer row replaces an older one.
-- Within a day it is ordered by service, so that a year of one service reads little of the others.
CREATE TABLE IF NOT EXISTS dws_trace_hour_state
(
    rollup              Enum8('service' = 1, 'endpoint' = 2, 'sql' = 3, 'call' = 4, 'mark' = 5)
        COMMENT 'The rollup of the row. A mark only notes that the hour was looked at',
    time                DateTime
        COMMENT 'Start time, rounded down to the hour' CODEC(Delta, ZSTD(1)),
    app_code            LowCardinality(String)
        COMMENT 'As in the minute rollup',
    environment         LowCardinality(String)
        COMMENT 'As in the minute rollup',
    data_center         LowCardinality(String)
        COMMENT 'As in the minute rollup',
    service_name        LowCardinality(String)
        COMMENT 'As in the minute rollup',
    endpoint_name       LowCardinality(String)
        COMMENT 'As in the endpoint rollup, or the target_endpoint of a call',
    sql_statement       LowCardinality(String)
        COMMENT 'As in the SQL rollup',
    kind                LowCardinality(String)
        COMMENT 'As in the call rollup',
    source              LowCardinality(String)
        COMMENT 'As in the call rollup',
    target              LowCardinality(String)
        COMMENT 'As in the call rollup',
    source_endpoint     LowCardinality(String)
        COMMENT 'As in the call rollup',
    component_id        Int32
        COMMENT 'As in the call rollup',
    request_count       SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Segments, executions or calls. 0 withdraws a key that a rebuild has removed' CODEC(T64, ZSTD(1)),
    error_count         SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Those that failed' CODEC(T64, ZSTD(1)),
    total_used_time     SimpleAggregateFunction(sum, UInt64)
        COMMENT 'Sum of their latencies in ms' CODEC(T64, ZSTD(1)),
    max_used_time       SimpleAggregateFunction(max, Int32)
        COMMENT 'Highest latency in ms' CODEC(T64, ZSTD(1)),
    used_time_quantiles AggregateFunction(quantilesBFloat16(0.5, 0.95, 0.99), Int32)
        COMMENT 'Histogram of the latencies, within 0.8% at any size',
    p50_used_time       Int32 MATERIALIZED toInt32(ifNotFinite(finalizeAggregation(used_time_quantiles)[1], 0))
        COMMENT 'From the histogram, so that a long range need not read that' CODEC(T64, ZSTD(1)),
    p95_used_time       Int32 MATERIALIZED toInt32(ifNotFinite(finalizeAggregation(used_time_quantiles)[2], 0))
        COMMENT 'Likewise' CODEC(T64, ZSTD(1)),
    p99_used_time       Int32 MATERIALIZED toInt32(ifNotFinite(finalizeAggregation(used_time_quantiles)[3], 0))
        COMMENT 'Likewise' CODEC(T64, ZSTD(1)),
    entry_count         SimpleAggregateFunction(sum, UInt64)
        COMMENT 'As in the minute rollup' CODEC(T64, ZSTD(1)),
    timeout_count       SimpleAggregateFunction(sum, Nullable(UInt64))
        COMMENT 'As in the minute rollup',
    satisfied_count     SimpleAggregateFunction(sum, UInt64)
        COMMENT 'As in the service rollup' CODEC(T64, ZSTD(1)),
    tolerant_count      SimpleAggregateFunction(sum, UInt64)
        COMMENT 'As in the service rollup' CODEC(T64, ZSTD(1)),
    slow_count          SimpleAggregateFunction(sum, UInt64)
        COMMENT 'As in the SQL rollup' CODEC(T64, ZSTD(1)),
    over_1s_count       SimpleAggregateFunction(sum, UInt64)
        COMMENT 'As in the call rollup' CODEC(T64, ZSTD(1)),
    over_3s_count       SimpleAggregateFunction(sum, UInt64)
        COMMENT 'As in the call rollup' CODEC(T64, ZSTD(1)),
    over_5s_count       SimpleAggregateFunction(sum, UInt64)
        COMMENT 'As in the call rollup' CODEC(T64, ZSTD(1)),
    rolled_through      SimpleAggregateFunction(max, DateTime64(3))
        COMMENT 'The row holds all changes to the minutes up to this time' CODEC(Delta, ZSTD(1)),
    rolled_at           SimpleAggregateFunction(max, DateTime64(3))
        COMMENT 'When it was written. The latest row of a key counts' CODEC(Delta, ZSTD(1))
)
ENGINE = ReplacingMergeTree(rolled_at)
PARTITION BY toMonday(time, 'UTC')
ORDER BY (
    rollup, toDate(time, 'UTC'), app_code, service_name, environment, data_center,
    kind, source, target, source_endpoint, endpoint_name, sql_statement, component_id, time
)
TTL toDateTime(time, 'UTC') + INTERVAL 400 DAY
SETTINGS
    ttl_only_drop_parts = 1,
    index_granularity = 2048,
    default_compression_codec = 'ZSTD(1)',
    -- A past week becomes one part, which FINAL reads at full speed.
    min_age_to_force_merge_seconds = 86400,
    min_age_to_force_merge_on_partition_only = 1
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'The hour rollups. Query dws_trace_service_hour, _endpoint_hour, _sql_hour or _call_hour'
