-- Ordered for time ranges, so one trace is scattered and the Bloom filters have to find it.
-- Small granules and compressed blocks keep that lookup from decompressing much else.
CREATE TABLE IF NOT EXISTS dwd_trace_segment
(
    trace_id            String
        COMMENT 'Id of the trace',
    segment_id          String
        COMMENT 'Id of the segment',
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
    service_id          LowCardinality(String)
        COMMENT 'The instance name before its last @, or all of it',
    ip                  LowCardinality(String)
        COMMENT 'The instance name after its last @, empty without one',
    endpoint_name       LowCardinality(String)
        COMMENT 'Operation name of the root span',
    endpoint_group      LowCardinality(String)
        COMMENT 'Name under which the endpoint rollup counts the segment',
    segment_kind        Enum8('entry' = 1, 'async' = 2, 'background' = 3)
        COMMENT 'entry: has an Entry span. async: has none, but refs. background: neither',
    ref_type            LowCardinality(String)
        COMMENT 'Layer of the first span that has refs, empty if none has',
    start_time          DateTime64(3)
        COMMENT 'Earliest span start, by the agent clock' CODEC(Delta, ZSTD(1)),
    end_time            DateTime64(3)
        COMMENT 'Latest span end' CODEC(Delta, ZSTD(1)),
    start_date          Date DEFAULT toDate(start_time)
        COMMENT 'Date of start_time in the server zone',
    latency             Int32
        COMMENT 'End minus start in ms, never below 0' CODEC(T64, ZSTD(1)),
    is_start            Int8
        COMMENT 'Inverted: 0 = the trace starts here, 1 = some span has refs',
    is_error            Int8
        COMMENT 'Inverted: 0 = some span failed, 1 = none did',
    is_root             Bool ALIAS is_start = 0
        COMMENT 'The trace starts here',
    has_error           Bool ALIAS is_error = 0
        COMMENT 'Some span failed',
    is_excluded         Bool
        COMMENT 'A rule in setting_endpoint_rules keeps the segment out of the rollups',
    is_size_limited     Bool
        COMMENT 'The agent left spans out',
    spans               String
        COMMENT 'All spans, as a JSON array',
    refs                String
        COMMENT 'The refs of all spans, as a JSON array',
    linked_trace_ids    Array(String)
        COMMENT 'Other traces that the refs name, as those of a batch consumer do',
    callers             Array(LowCardinality(String))
        COMMENT 'Sources of the topology edges that the segment gives',
    sql_span_count      UInt32
        COMMENT 'Rows that the segment has in dwd_trace_sql' CODEC(T64, ZSTD(1)),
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
    INDEX by_linked_trace_id linked_trace_ids TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX by_loaded_at loaded_at TYPE minmax GRANULARITY 1
)
ENGINE = MergeTree
PARTITION BY toDate(start_time, 'UTC')
ORDER BY (start_time, trace_id)
TTL toDateTime(start_time, 'UTC') + INTERVAL 7 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1,
    index_granularity = 2048,
    min_compress_block_size = 16384,
    -- docs/performance.md explains these.
    default_compression_codec = 'ZSTD(1)',
    merge_selector_base = 100,
    enable_vertical_merge_algorithm = 0,
    min_bytes_for_wide_part = 33554432,
    prewarm_mark_cache = 1
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'Detail: one row per segment'
