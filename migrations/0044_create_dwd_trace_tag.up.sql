CREATE TABLE IF NOT EXISTS dwd_trace_tag
(
    key        LowCardinality(String)
        COMMENT 'Key of the tag',
    value      String
        COMMENT 'Its value, up to 1,024 characters',
    start_time DateTime64(3)
        COMMENT 'Start of the segment',
    trace_id   String
        COMMENT 'Id of the trace',
    service    LowCardinality(String)
        COMMENT 'Whole service name',
    loaded_at  DateTime64(3)
        COMMENT 'When the batch was formed. A replay keeps it',
    INDEX by_loaded_at loaded_at TYPE minmax GRANULARITY 1
)
ENGINE = MergeTree
PARTITION BY toDate(start_time, 'UTC')
ORDER BY (key, value, start_time)
TTL toDateTime(start_time, 'UTC') + INTERVAL 7 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1,
    default_compression_codec = 'ZSTD(1)'
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'Detail: one row per segment and value of a tag that setting_indexed_tags lists'
