-- A row with a description is a setting of your own.
-- A negative number has wrapped around before a check sees it, so the check is an upper limit.
ALTER TABLE setting_pipeline
    ADD CONSTRAINT IF NOT EXISTS name_is_a_known_setting
        CHECK description != '' OR name IN (
            'group_endpoint_ids', 'root_edges_need_entry', 'set_aside_duplicates', 'duplicates_since',
            'publish_grace_seconds', 'publish_resend_seconds', 'publish_minutes_per_run'
        ),
    ADD CONSTRAINT IF NOT EXISTS switch_is_0_or_1
        CHECK value <= 1 OR name NOT IN ('group_endpoint_ids', 'root_edges_need_entry', 'set_aside_duplicates'),
    ADD CONSTRAINT IF NOT EXISTS number_is_not_negative_or_huge
        CHECK value <= if(startsWith(name, 'publish_'), 100000000, 4000000000),
    ADD CONSTRAINT IF NOT EXISTS a_run_publishes_at_least_1_minute
        CHECK value > 0 OR name != 'publish_minutes_per_run'
