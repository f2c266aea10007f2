CREATE TABLE IF NOT EXISTS alert_log
(
    rule             LowCardinality(String)
        COMMENT 'The rule',
    scope            LowCardinality(String)
        COMMENT 'Its scope',
    name             String
        COMMENT 'What the alert is about',
    severity         LowCardinality(String)
        COMMENT 'As in the rule',
    since            DateTime
        COMMENT 'When it began to fire',
    until            Nullable(DateTime)
        COMMENT 'When it ended. NULL while it fires',
    value            Float64
        COMMENT 'The measure in the latest bad minute',
    threshold        Float64
        COMMENT 'As in the rule',
    app_code         LowCardinality(String)
        COMMENT 'Application that it is about, or empty',
    service_name     LowCardinality(String)
        COMMENT 'Service or database that it is about, or empty',
    owner            LowCardinality(String)
        COMMENT 'From the service catalogue',
    team             LowCardinality(String)
        COMMENT 'Likewise',
    example_trace_id String
        COMMENT 'A failed or slow trace from the minute in which it was found, or empty',
    judged_minute    DateTime
        COMMENT 'The latest closed minute at the time',
    updated_at       DateTime64(3)
        COMMENT 'The latest row of an alert counts'
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY (since, rule, name)
TTL toDateTime(updated_at, 'UTC') + INTERVAL 400 DAY
COMMENT 'What alert_judge found. Query alerts or alert_history'
