ALTER TABLE setting_pipeline
    DROP CONSTRAINT IF EXISTS name_is_a_known_setting,
    DROP CONSTRAINT IF EXISTS switch_is_0_or_1,
    DROP CONSTRAINT IF EXISTS number_is_not_negative_or_huge,
    DROP CONSTRAINT IF EXISTS a_run_publishes_at_least_1_minute
