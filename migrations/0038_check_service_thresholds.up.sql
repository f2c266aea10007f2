-- A negative number has wrapped around before a check sees it, so the check is an upper limit.
ALTER TABLE setting_service_thresholds
    ADD CONSTRAINT IF NOT EXISTS apdex_is_1_ms_to_a_day
        CHECK ifNull(apdex_ms, 1) BETWEEN 1 AND 86400000,
    ADD CONSTRAINT IF NOT EXISTS timeout_is_0_ms_to_a_day
        CHECK ifNull(timeout_ms, 0) <= 86400000,
    ADD CONSTRAINT IF NOT EXISTS service_is_split_into_app_code_and_service_name
        CHECK position(app_code, '::') = 0 AND (app_code != '' OR position(service_name, '::') = 0)
