CREATE VIEW loading_gaps
(
    gap_id          String        COMMENT 'Names the gap in acknowledged_gaps',
    found_at        DateTime64(6) COMMENT 'When a loader found it',
    landing_table   String        COMMENT 'Table that the records were for',
    offsets         String        COMMENT 'Topics, partitions and offsets in which they are missing',
    cause           String        COMMENT 'Why they cannot be loaded',
    is_acknowledged Bool          COMMENT 'It has a row in acknowledged_gaps'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT
    batch_id AS gap_id,
    min(recorded_at) AS found_at,
    any(toString(a.landing_table)) AS landing_table,
    any(arrayStringConcat(
        arrayMap(
            (topic, partition, first, end) -> format('{} partition {} offsets {} to {}', topic, partition, first, end - 1),
            ranges.topic, ranges.partition, ranges.first_offset, ranges.end_offset
        ),
        ', '
    )) AS offsets,
    any(error) AS cause,
    gap_id GLOBAL IN (SELECT gap_id FROM acknowledged_gaps) AS is_acknowledged
FROM loader_attempts AS a
WHERE mark = 'gap'
GROUP BY batch_id
COMMENT 'Records that were never loaded, and that Kafka no longer has'
