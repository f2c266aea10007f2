-- Shipped rows are dated 1970, so that any row of yours replaces them.
CREATE TABLE IF NOT EXISTS setting_slow_sql
(
    db_type       String
        COMMENT 'The db.type tag, in any letter case. Empty: every other type',
    threshold_ms  UInt32
        COMMENT 'A call is slow above this',
    lower_db_type String MATERIALIZED lowerUTF8(db_type)
        COMMENT 'Key of the dictionary',
    updated_at    DateTime64(6) DEFAULT now64(6)
        COMMENT 'The latest row of a key counts'
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY lower_db_type
AS (
    SELECT db_type, threshold_ms, toDateTime64(0, 6) AS updated_at
    FROM values('db_type String, threshold_ms UInt32', ('', 200), ('MongoDB', 100))
)
COMMENT 'Slow SQL thresholds'
