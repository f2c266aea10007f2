CREATE TABLE IF NOT EXISTS known_endpoints
(
    day          Date
        COMMENT 'Day in UTC on which it was loaded',
    rollup       Enum8('endpoint' = 1, 'call' = 2)
        COMMENT 'The rollup in which it has a place',
    service_key  UInt64
        COMMENT 'Hash of the service that reported it',
    endpoint_key UInt64
        COMMENT 'Hash of that service and the endpoint group'
)
ENGINE = ReplacingMergeTree
PARTITION BY day
ORDER BY (rollup, service_key, endpoint_key)
TTL day + INTERVAL 3 DAY
SETTINGS
    non_replicated_deduplication_window = 20000,
    ttl_only_drop_parts = 1
    /* since 26.3: , auto_statistics_types = '' */
COMMENT 'The endpoint names of each service and day, by which their number is capped'
