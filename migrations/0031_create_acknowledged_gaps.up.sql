CREATE TABLE IF NOT EXISTS acknowledged_gaps
(
    gap_id          String
        COMMENT 'From the view loading_gaps',
    reason          String
        COMMENT 'Why the loss is accepted',
    acknowledged_at DateTime DEFAULT now()
        COMMENT 'When this row was written'
)
ENGINE = MergeTree
ORDER BY gap_id
COMMENT 'Gaps that someone has seen, and for which skyhouse check no longer fails'
