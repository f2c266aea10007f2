CREATE TABLE IF NOT EXISTS erasures
(
    erased_at DateTime64(3) DEFAULT now64(3)
        COMMENT 'When it began',
    erased_by String DEFAULT currentUser()
        COMMENT 'The ClickHouse user who ran it',
    rows      UInt64
        COMMENT 'Rows that held the value'
)
ENGINE = MergeTree
ORDER BY erased_at
COMMENT 'Each run of skyhouse erase VALUE --yes. It holds no trace of the value'
