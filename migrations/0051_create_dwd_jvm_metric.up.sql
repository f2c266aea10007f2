CREATE TABLE IF NOT EXISTS dwd_jvm_metric
(
    time                DateTime64(3)
        COMMENT 'Time of the first sample' CODEC(Delta, ZSTD(1)),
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
    samples             Array(Tuple(
                            time Int64,
                            cpu Tuple(usagePercent Float64),
                            memory Array(Tuple(isHeap Bool, init Int64, max Int64, used Int64, committed Int64)),
                            memoryPool Array(Tuple(type String, init Int64, max Int64, used Int64, committed Int64)),
                            gc Array(Tuple(phase String, count Int64, time Int64)),
                            thread Tuple(
                                liveCount Int64, daemonCount Int64, peakCount Int64, runnableStateThreadCount Int64,
                                blockedStateThreadCount Int64, waitingStateThreadCount Int64, timedWaitingStateThreadCount Int64
                            ),
                            clazz Tuple(loadedClassCount Int64, totalUnloadedClassCount Int64, totalLoadedClassCount Int64)
                        ))
        COMMENT 'One for each second, under the field names of the protocol',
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
    INDEX by_loaded_at loaded_at TYPE minmax GRANULARITY 1
)
ENGINE = MergeTree
PARTITION BY toDate(time, 'UTC')
ORDER BY (toStartOfHour(time, 'UTC'), app_code, service_name, service_instance_id, time)
TTL toDateTime(time, 'UTC') + INTERVAL 7 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1,
    -- docs/performance.md explains these.
    default_compression_codec = 'ZSTD(1)',
    merge_selector_base = 25
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'Detail: one row per report of JVM metrics. Query dws_jvm_min'
