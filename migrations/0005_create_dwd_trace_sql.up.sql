CREATE TABLE IF NOT EXISTS dwd_trace_sql
(
    trace_id       String
        COMMENT 'Id of the trace',
    segment_id     String
        COMMENT 'Id of the segment',
    span_id        Int32
        COMMENT 'Id of the span in its segment',
    app_code       LowCardinality(String)
        COMMENT 'Application: the first part of the service name',
    environment    LowCardinality(String)
        COMMENT 'Environment, if the second part starts with one from setting_environments',
    data_center    LowCardinality(String)
        COMMENT 'Data centre: the second of three parts, less the environment',
    service_name   LowCardinality(String)
        COMMENT 'The rest of the service name',
    ip             LowCardinality(String)
        COMMENT 'Address of the calling instance',
    operation_name LowCardinality(String)
        COMMENT 'Operation name of the span',
    db_instance    LowCardinality(String)
        COMMENT 'The peer, then / and the db.instance tag',
    db_type        LowCardinality(String)
        COMMENT 'The db.type tag, as sent',
    sql_statement  LowCardinality(String)
        COMMENT 'The db.statement tag with ? for its values. The original is in dwd_trace_segment.spans',
    start_time     DateTime64(3)
        COMMENT 'Start of the span, or of its segment if the span has no plausible one' CODEC(Delta, ZSTD(1)),
    end_time       DateTime64(3)
        COMMENT 'End of the span' CODEC(Delta, ZSTD(1)),
    start_date     Date DEFAULT toDate(start_time)
        COMMENT 'Date of start_time in the server zone',
    used_time      Int32
        COMMENT 'End minus start in ms, never below 0' CODEC(T64, ZSTD(1)),
    is_slow        Bool
        COMMENT 'used_time is above the threshold in setting_slow_sql',
    is_error       Int8
        COMMENT 'Inverted: 0 = the span failed, 1 = it did not',
    has_error      Bool ALIAS is_error = 0
        COMMENT 'The span failed',
    error_msg      String
        COMMENT 'Message from the logs of a failed span',
    segment_minute DateTime
        COMMENT 'Minute in which the segment started' CODEC(Delta, ZSTD(1)),
    loaded_at      DateTime64(3)
        COMMENT 'When the batch was formed. A replay keeps it',
    INDEX by_trace_id trace_id TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX by_loaded_at loaded_at TYPE minmax GRANULARITY 1
)
ENGINE = MergeTree
PARTITION BY toDate(start_time, 'UTC')
ORDER BY (start_time, trace_id)
TTL toDateTime(start_time, 'UTC') + INTERVAL 7 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1,
    -- docs/performance.md explains these.
    default_compression_codec = 'ZSTD(1)',
    merge_selector_base = 100,
    min_bytes_for_wide_part = 268435456
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'Detail: one row per call to a database'
