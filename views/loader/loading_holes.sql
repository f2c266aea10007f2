-- The ledger forgets its oldest batches, and not in the order of their offsets. So those count as one range from the start.
-- A topic with a colon is a file or a retry, whose offsets may be loaded in any order.
CREATE VIEW loading_holes
(
    gap_id          String        COMMENT 'Names the hole in acknowledged_gaps',
    found_at        DateTime64(3) COMMENT 'When the range after it was loaded',
    landing_table   String        COMMENT 'Table that the records are for',
    stream_id       String        COMMENT 'Identity of their topic',
    topic           String        COMMENT 'Their topic',
    partition       Int32         COMMENT 'Their partition',
    first_offset    Int64         COMMENT 'First offset that is missing',
    end_offset      Int64         COMMENT 'First offset after it that is loaded',
    is_acknowledged Bool          COMMENT 'It has a row in acknowledged_gaps'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT
    lower(hex(sipHash64(stream_id, partition, reached, first))) AS gap_id,
    loaded_at AS found_at,
    landing_table, stream_id, topic, partition,
    assumeNotNull(reached) AS first_offset,
    first AS end_offset,
    gap_id GLOBAL IN (SELECT gap_id FROM acknowledged_gaps) AS is_acknowledged
FROM
(
    SELECT
        loaded_at, landing_table, r.stream_id AS stream_id, r.topic AS topic, r.partition AS partition,
        if(loaded_at < now() - INTERVAL 28 DAY, 0, r.first_offset) AS first,
        maxOrNull(r.end_offset) OVER (
            PARTITION BY landing_table, r.stream_id, r.partition ORDER BY first ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS reached
    FROM (SELECT * FROM loader_attempts WHERE state = 'done' OR mark IN ('gap', 'vacant'))
    ARRAY JOIN ranges AS r
    WHERE r.first_offset < r.end_offset AND position(r.topic, ':') = 0
)
WHERE reached < first
COMMENT 'Offsets between two loaded ranges that were never loaded. Kafka may still have them'
