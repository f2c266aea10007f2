-- A negative number has wrapped around before a check sees it, so the check is an upper limit.
ALTER TABLE setting_slow_sql
    ADD CONSTRAINT IF NOT EXISTS threshold_is_0_ms_to_a_day
        CHECK threshold_ms <= 86400000,
    ADD CONSTRAINT IF NOT EXISTS db_type_has_no_outer_spaces
        CHECK db_type = trimBoth(db_type)
