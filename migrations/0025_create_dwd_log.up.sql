-- Ordered for time ranges. The Bloom filters find a trace or a word.
CREATE TABLE IF NOT EXISTS dwd_log
(
    time                DateTime64(3)
        COMMENT 'Timestamp of the log record, or of the Kafka record if it has none' CODEC(Delta, ZSTD(1)),
    service             LowCardinality(String)
        COMMENT 'Whole service name, as sent',
    app_code            LowCardinality(String)
        COMMENT 'Application: the first part of the service name',
    environment         LowCardinality(String)
        COMMENT 'Environment, if the second part starts with one from setting_environments',
    data_center         LowCardinality(String)
        COMMENT 'Data centre: the second of three parts, less the environment',
    service_name        LowCardinality(String)
        COMMENT 'The rest of the service name',
    service_instance_id LowCardinality(String)
        COMMENT 'Instance name, as sent',
    ip                  LowCardinality(String)
        COMMENT 'The instance name after its last @, empty without one',
    endpoint_name       String
        COMMENT 'Endpoint, as sent',
    layer               LowCardinality(String)
        COMMENT 'Layer of the service, such as GENERAL, as sent',
    level               LowCardinality(String)
        COMMENT 'The level tag in upper case, empty without one',
    body_format         Enum8('text' = 1, 'json' = 2, 'yaml' = 3)
        COMMENT 'The form in which the body was sent',
    body                String
        COMMENT 'The message',
    tags                Map(LowCardinality(String), String)
        COMMENT 'All tags, in the order sent. A key may repeat',
    trace_id            String
        COMMENT 'Id of the trace. Empty outside a trace, also if the agent sent a placeholder',
    segment_id          String
        COMMENT 'Id of the segment, or empty',
    span_id             Int32
        COMMENT 'Id of the span in its segment, -1 without a segment',
    kafka_topic         LowCardinality(String)
        COMMENT 'Topic of the record, or file:NAME for a loaded file',
    kafka_partition     Int32
        COMMENT 'Partition of the record, 0 for a file',
    kafka_offset        Int64
        COMMENT 'Offset of the record, or its number in the file counted from 0' CODEC(Delta, ZSTD(1)),
    loaded_at           DateTime64(3)
        COMMENT 'When the batch was formed. A replay keeps it',
    batch_id            LowCardinality(String)
        COMMENT 'The batch in loader_attempts, and its deduplication token',
    INDEX by_trace_id trace_id TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX by_word lower(body) TYPE tokenbf_v1(16384, 3, 0) GRANULARITY 1,
    INDEX by_loaded_at loaded_at TYPE minmax GRANULARITY 1
)
ENGINE = MergeTree
PARTITION BY toDate(time, 'UTC')
ORDER BY time
TTL toDateTime(time, 'UTC') + INTERVAL 7 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1,
    index_granularity = 4096,
    -- docs/performance.md explains these.
    default_compression_codec = 'ZSTD(1)',
    merge_selector_base = 100,
    min_bytes_for_wide_part = 33554432
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'Detail: one row per log record'
