ALTER TABLE setting_service_thresholds
    DROP CONSTRAINT IF EXISTS apdex_is_1_ms_to_a_day,
    DROP CONSTRAINT IF EXISTS timeout_is_0_ms_to_a_day,
    DROP CONSTRAINT IF EXISTS service_is_split_into_app_code_and_service_name
