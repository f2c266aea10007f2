-- Lets a loader see whether a batch has rows without the right to read them. Filter it on loaded_at.
-- The tables behind the landing tables keep their rows longer, so both are counted.
CREATE VIEW landed_counts
(
    loaded_at DateTime64(3) COMMENT 'When the batch was formed',
    batch_id  String        COMMENT 'The batch in loader_attempts',
    records   UInt64        COMMENT 'How many of its records the tables have',
    positions Array(Tuple(stream_id String, partition Int32, offset Int64))
                            COMMENT 'Those that the landing table has'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT
    loaded_at,
    batch_id,
    greatest(countIf(is_landing), countIf(NOT is_landing)) AS records,
    groupArrayIf((stream_id, kafka_partition, kafka_offset), is_landing) AS positions
FROM
(
    SELECT loaded_at, batch_id, stream_id, kafka_partition, kafka_offset, true AS is_landing FROM landed_records
    UNION ALL
    SELECT loaded_at, batch_id, '', 0, 0, false FROM stored_records
)
GROUP BY loaded_at, batch_id
COMMENT 'Records per batch that the tables have'
