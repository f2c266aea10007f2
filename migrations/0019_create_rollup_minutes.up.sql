-- No deduplication, on purpose: each attempt at a batch must mark its minutes again, since it
-- may be the one that fills a rollup. Keep it as long as the longest rollup.
CREATE TABLE IF NOT EXISTS rollup_minutes
(
    time              DateTime
        COMMENT 'The minute' CODEC(Delta, ZSTD(1)),
    changed_at        SimpleAggregateFunction(max, DateTime64(3))
        COMMENT 'When a batch or a rebuild last touched it' CODEC(Delta, ZSTD(1)),
    taken_up_at       SimpleAggregateFunction(max, DateTime64(3))
        COMMENT 'First run of the publisher to look at it after a change' CODEC(Delta, ZSTD(1)),
    checked_at        SimpleAggregateFunction(max, DateTime64(3))
        COMMENT 'Latest run of the publisher to look at it' CODEC(Delta, ZSTD(1)),
    published_through SimpleAggregateFunction(max, DateTime64(3))
        COMMENT 'All changes up to this time are confirmed to be in Kafka' CODEC(Delta, ZSTD(1))
)
ENGINE = AggregatingMergeTree
ORDER BY time
TTL toDateTime(time, 'UTC') + INTERVAL 30 DAY
SETTINGS
    non_replicated_deduplication_window = 0,
    -- docs/performance.md explains these.
    merge_selector_base = 25
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'When each minute of the rollups changed and was published. Query unpublished_minutes'
