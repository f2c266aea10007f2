CREATE TABLE IF NOT EXISTS setting_alert_silences
(
    rule_pattern String DEFAULT '*'
        COMMENT 'Whole names of the rules to silence. * stands for any text',
    name_pattern String DEFAULT '*'
        COMMENT 'Whole names of the services, endpoints or databases to silence, likewise',
    since        DateTime DEFAULT now()
        COMMENT 'When the silence begins',
    until        DateTime
        COMMENT 'When it ends',
    reason       String
        COMMENT 'What it is for',
    enabled      Bool DEFAULT true
        COMMENT 'false ends the silence',
    updated_at   DateTime64(6) DEFAULT now64(6)
        COMMENT 'The latest row of a reason and its patterns counts',
    CONSTRAINT silence_ends_after_it_begins CHECK until > since OR NOT enabled,
    CONSTRAINT patterns_are_1_to_500_bytes CHECK least(length(rule_pattern), length(name_pattern)) > 0
        AND greatest(length(rule_pattern), length(name_pattern)) <= 500 AND isValidUTF8(rule_pattern) AND isValidUTF8(name_pattern)
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY (reason, rule_pattern, name_pattern)
COMMENT 'Times in which some alerts are kept out of the view alerts'
