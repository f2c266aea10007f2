-- Keep it a day longer than late segments are accepted. A row that is forgotten too early is
-- only sent once more. Partitions go by our own clock, which no message on the topic can sway.
CREATE TABLE IF NOT EXISTS rollup_deliveries
(
    time          DateTime
        COMMENT 'Minute of the rollup row' CODEC(Delta, ZSTD(1)),
    key_hash      UInt64
        COMMENT 'cityHash64 of the message key: level, keys and minute' CODEC(ZSTD(1)),
    state         Enum8('sent' = 1, 'confirmed' = 2)
        COMMENT 'sent: handed to the Kafka engine, which may lose it. confirmed: read back from the topic',
    request_count UInt64
        COMMENT 'As in the message' CODEC(T64, ZSTD(1)),
    revision      UInt64
        COMMENT 'As in the message' CODEC(ZSTD(1)),
    recorded_at   DateTime DEFAULT now()
        COMMENT 'When this state was written' CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(recorded_at, 'UTC')
ORDER BY (time, key_hash, state)
TTL toDateTime(recorded_at, 'UTC') + INTERVAL 8 DAY
SETTINGS ttl_only_drop_parts = 1 /* since 26.3: , auto_statistics_types = '' */
COMMENT 'What was sent to trace-agg-minute, and what was read back'
