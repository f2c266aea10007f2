ALTER TABLE loader_attempts
    ADD COLUMN IF NOT EXISTS leader_epochs Array(Int32)
        COMMENT 'For each range, the leader epoch of its last record plus 1, or 0 if unknown',
    ADD COLUMN IF NOT EXISTS error String
        COMMENT 'Why the attempt failed or waited, or what its mark is about',
    ADD COLUMN IF NOT EXISTS mark LowCardinality(String)
        COMMENT 'short: the tables lack records that must be read again. refilled: they were. gap: their source no longer has them',
    ADD COLUMN IF NOT EXISTS set_aside Nested(stream_id String, partition Int32, offset Int64)
        COMMENT 'Records that make a view fail, and that later attempts leave out',
    ADD COLUMN IF NOT EXISTS missed_tables Array(String)
        COMMENT 'Tables that are wrong about this batch until they are rebuilt'
