-- Shipped rows are dated 1970, so that any row of yours replaces them. The first six are SkyWalking's default alarms.
-- A negative number has wrapped around before a check sees it, so the checks are upper limits.
CREATE TABLE IF NOT EXISTS setting_alert_rules
(
    rule         String
        COMMENT 'Name of the rule',
    scope        LowCardinality(String)
        COMMENT 'What it watches: app, service, instance, endpoint, database, call, objective or loader',
    name_pattern String DEFAULT '*'
        COMMENT 'Whole names that it applies to. * stands for any text',
    measure      LowCardinality(String)
        COMMENT 'What it compares with the threshold in each minute, such as p95_used_time or error_percent',
    comparison   LowCardinality(String) DEFAULT '>'
        COMMENT 'A minute is bad if its measure is above (>) or below (<) the threshold',
    threshold    Float64 DEFAULT nan
        COMMENT 'In the unit of the measure',
    bad_minutes  UInt32 DEFAULT 3
        COMMENT 'The alert fires while this many minutes are bad',
    of_minutes   UInt32 DEFAULT 10
        COMMENT 'Among this many latest ones',
    min_requests UInt32 DEFAULT 1
        COMMENT 'A minute with fewer requests is never bad',
    severity     LowCardinality(String) DEFAULT 'warning'
        COMMENT 'info, warning or critical',
    enabled      Bool DEFAULT true
        COMMENT 'false switches the rule off. alert_trial still tries it',
    updated_at   DateTime64(6) DEFAULT now64(6)
        COMMENT 'The latest row of a rule counts',
    CONSTRAINT rule_has_a_name CHECK trimBoth(rule) != '' AND length(rule) <= 200 AND isValidUTF8(rule),
    CONSTRAINT scope_is_known CHECK scope IN ('app', 'service', 'instance', 'endpoint', 'database', 'call', 'objective', 'loader'),
    CONSTRAINT scope_has_this_measure CHECK multiIf(
        scope = 'objective', measure IN ('fast_burn', 'slow_burn'),
        scope = 'loader', measure = 'delay_seconds',
        measure IN ('apdex', 'silent', 'error_percent_to_usual', 'p95_to_usual'), scope = 'service',
        measure IN ('request_count', 'error_count', 'error_percent', 'avg_used_time', 'max_used_time', 'p50_used_time', 'p95_used_time', 'p99_used_time')
    ),
    CONSTRAINT pattern_is_up_to_500_bytes_with_8_stars CHECK length(name_pattern) BETWEEN 1 AND 500 AND countSubstrings(name_pattern, '*') <= 8
        AND isValidUTF8(name_pattern) AND position(name_pattern, '\0') = 0,
    CONSTRAINT pattern_is_no_regular_expression_or_like CHECK NOT match(name_pattern, $re$^[%^]|[%$]$|^\.\*$re$),
    CONSTRAINT comparison_is_above_or_below CHECK comparison IN ('>', '<'),
    CONSTRAINT threshold_can_be_passed CHECK isFinite(threshold) AND threshold >= 0 AND if(
        comparison = '<',
        threshold > 0 AND measure != 'silent',
        threshold < multiIf(measure = 'error_percent', 100, measure IN ('apdex', 'silent'), 1, inf)
    ),
    CONSTRAINT bad_minutes_are_1_to_of_minutes CHECK bad_minutes BETWEEN 1 AND if(scope = 'loader', 1, of_minutes),
    CONSTRAINT of_minutes_are_at_most_120 CHECK of_minutes <= 120,
    CONSTRAINT min_requests_are_not_negative_or_huge CHECK min_requests <= 1000000000,
    CONSTRAINT severity_is_info_warning_or_critical CHECK severity IN ('info', 'warning', 'critical')
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY rule
AS (
    SELECT rule, scope, '*' AS name_pattern, measure, '>' AS comparison, threshold, bad_minutes, of_minutes, min_requests, severity,
        true AS enabled, toDateTime64(0, 6) AS updated_at
    FROM values(
        'rule String, scope String, measure String, threshold Float64, bad_minutes UInt32, of_minutes UInt32, min_requests UInt32, severity String',
        ('service_resp_time', 'service', 'avg_used_time', 1000, 3, 10, 1, 'warning'),
        ('service_sla', 'service', 'error_percent', 20, 2, 10, 1, 'critical'),
        ('service_resp_time_percentile', 'service', 'p99_used_time', 1000, 3, 10, 1, 'warning'),
        ('service_instance_resp_time', 'instance', 'avg_used_time', 1000, 2, 10, 1, 'warning'),
        ('database_access_resp_time', 'database', 'avg_used_time', 1000, 2, 10, 1, 'warning'),
        ('endpoint_relation_resp_time', 'call', 'avg_used_time', 1000, 2, 10, 1, 'warning'),
        ('service_silent', 'service', 'silent', 0, 5, 5, 3, 'critical'),
        ('service_unusual_errors', 'service', 'error_percent_to_usual', 5, 5, 10, 20, 'warning'),
        ('service_unusual_latency', 'service', 'p95_to_usual', 3, 5, 10, 20, 'warning'),
        ('objective_fast_burn', 'objective', 'fast_burn', 14.4, 1, 1, 1, 'critical'),
        ('objective_slow_burn', 'objective', 'slow_burn', 6, 1, 1, 1, 'warning'),
        ('loading_stalled', 'loader', 'delay_seconds', 300, 1, 1, 0, 'critical')
    )
)
COMMENT 'Alert rules'
