CREATE TABLE IF NOT EXISTS setting_objectives
(
    objective      String
        COMMENT 'Name of the objective',
    service        String
        COMMENT 'Whole service name',
    endpoint_name  String
        COMMENT 'An endpoint as the endpoint rollup names it. Empty: the whole service',
    latency_ms     Nullable(UInt32)
        COMMENT 'A request is bad if it takes longer. NULL: it is bad if it fails',
    target_percent Float64
        COMMENT 'Share of the requests that must be good, such as 99.9',
    days           UInt32 DEFAULT 30
        COMMENT 'Over how many latest days',
    enabled        Bool DEFAULT true
        COMMENT 'false withdraws the objective',
    updated_at     DateTime64(6) DEFAULT now64(6)
        COMMENT 'The latest row of an objective counts',
    CONSTRAINT objective_has_a_name_and_a_service CHECK trimBoth(objective) != '' AND isValidUTF8(objective) AND (service != '' OR NOT enabled),
    CONSTRAINT target_is_a_percentage_from_50_to_below_100 CHECK (target_percent >= 50 AND target_percent < 100) OR NOT enabled,
    CONSTRAINT latency_is_0_ms_to_a_day CHECK ifNull(latency_ms, 0) <= 86400000,
    CONSTRAINT days_are_1_to_400 CHECK days BETWEEN 1 AND 400
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY objective
COMMENT 'Service level objectives'
