ALTER TABLE setting_endpoint_rules
    DROP CONSTRAINT IF EXISTS pattern_is_valid,
    ADD CONSTRAINT IF NOT EXISTS pattern_compiles
        CHECK pattern != '' AND match('', concat('(?:', pattern, ')|')) >= match('', pattern)
