ALTER TABLE setting_slow_sql
    DROP CONSTRAINT IF EXISTS threshold_is_0_ms_to_a_day,
    DROP CONSTRAINT IF EXISTS db_type_has_no_outer_spaces
