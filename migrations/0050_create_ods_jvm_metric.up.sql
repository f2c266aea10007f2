-- The same columns and keys as ods_trace_segment, since the loader writes both alike.
CREATE TABLE IF NOT EXISTS ods_jvm_metric
(
    kafka_topic     LowCardinality(String)
        COMMENT 'Topic of the record, or file:NAME for a loaded file',
    kafka_partition Int32
        COMMENT 'Partition of the record, 0 for a file',
    kafka_offset    Int64
        COMMENT 'Offset of the record, or its number in the file counted from 0' CODEC(Delta, ZSTD(1)),
    kafka_time      DateTime64(3)
        COMMENT 'Timestamp of the Kafka record, or the load time for a file' CODEC(Delta, ZSTD(1)),
    loaded_at       DateTime64(3)
        COMMENT 'When the batch was formed. A replay keeps it',
    batch_id        LowCardinality(String)
        COMMENT 'The batch in loader_attempts, and its deduplication token',
    stream_id       LowCardinality(String)
        COMMENT 'Id of the topic, which changes when it is recreated, or a digest of the file',
    not_after       DateTime64(3)
        COMMENT 'Deadline of the insert, by the server clock',
    is_retry        Bool
        COMMENT 'The record was rejected before and is loaded again by skyhouse retry',
    payload         String
        COMMENT 'The JVM metrics as JSON, with every field present. Empty if decode_problem is set',
    decode_problem  LowCardinality(String)
        COMMENT 'Why the loader has no payload: undecodable, empty or too_large',
    decode_detail   String
        COMMENT 'What the decoder said',
    raw             String
        COMMENT 'The original bytes if decode_problem is set, only their head for too_large',
    -- A frozen loader must not wake up and insert after its token has left the window.
    -- now64 would give the time when the insert began, however late its last piece comes.
    CONSTRAINT before_deadline CHECK not_after > nowInBlock64(3)
)
ENGINE = MergeTree
PARTITION BY toDate(loaded_at, 'UTC')
ORDER BY loaded_at
TTL toDateTime(loaded_at, 'UTC') + INTERVAL 3 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1,
    -- docs/performance.md explains these.
    default_compression_codec = 'ZSTD(1)',
    merge_selector_base = 100,
    min_bytes_for_wide_part = 33554432
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'Landing: one row per Kafka record that should hold JVM metrics'
