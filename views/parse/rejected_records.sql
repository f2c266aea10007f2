-- skyhouse retry enters what it loads in the ledger, as ranges of the stream retry:BATCH_ID:REASON:STREAM_ID.
-- Records that are still unusable come back under the new batch.
CREATE VIEW rejected_records
(
    landing_table   LowCardinality(String) COMMENT 'Landing table that received the record',
    kafka_topic     LowCardinality(String) COMMENT 'Topic of the record, or file:NAME for a loaded file',
    kafka_partition Int32                  COMMENT 'Partition of the record, 0 for a file',
    kafka_offset    Int64                  COMMENT 'Offset of the record, or its number in the file counted from 0',
    kafka_time      DateTime64(3)          COMMENT 'Timestamp of the Kafka record, or the load time for a file',
    loaded_at       DateTime64(3)          COMMENT 'When the batch was formed. A replay keeps it',
    batch_id        LowCardinality(String) COMMENT 'The batch in loader_attempts, and its deduplication token',
    stream_id       LowCardinality(String) COMMENT 'Id of the topic, which changes when it is recreated, or a digest of the file',
    reason          LowCardinality(String) COMMENT 'Why the record cannot be used',
    detail          String                 COMMENT 'More about the reason',
    content         String                 COMMENT 'The payload, or the original bytes if the loader could not decode them',
    size            UInt64                 COMMENT 'Bytes of the whole record if only its head was kept and the size is known, else 0'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT r.*, if(r.reason = 'too_large', toUInt64OrZero(extract(r.detail, '^\\d+')), 0) AS size
FROM ods_rejected AS r
GLOBAL LEFT JOIN
(
    SELECT part.stream_id AS retry_stream, part.partition AS retry_partition, groupArray((part.first_offset, part.end_offset)) AS offsets
    FROM loader_attempts
    ARRAY JOIN ranges AS part
    -- Without the cast, a reader's filter on kafka_partition throws once ClickHouse 26.7 compiles it, at its fourth use.
    WHERE state = 'done' AND startsWith(CAST(part.stream_id AS String), 'retry:')
    GROUP BY retry_stream, retry_partition
) AS retried ON retry_stream = concat('retry:', r.batch_id, ':', r.reason, ':', r.stream_id) AND retry_partition = r.kafka_partition
WHERE NOT arrayExists(part -> r.kafka_offset >= part.1 AND r.kafka_offset < part.2, retried.offsets)
COMMENT 'Records that could not be used, with their position, content and the reason'
