-- Keep it no longer than loader_attempts, which tells what was retried.
CREATE TABLE IF NOT EXISTS rejection_tallies
(
    loaded_at   DateTime64(3)
        COMMENT 'When the batch was formed' CODEC(Delta, ZSTD(1)),
    batch_id    String
        COMMENT 'The batch in loader_attempts',
    kafka_topic LowCardinality(String)
        COMMENT 'Topic of the records, or file:NAME for a loaded file',
    reason      LowCardinality(String)
        COMMENT 'Why they were rejected',
    records     UInt64
        COMMENT 'How many'
)
ENGINE = ReplacingMergeTree
ORDER BY (loaded_at, batch_id, kafka_topic, reason)
TTL toDateTime(loaded_at, 'UTC') + INTERVAL 30 DAY
COMMENT 'How many records of each batch were rejected. It outlasts the records, so that their expiry hides no loss'
