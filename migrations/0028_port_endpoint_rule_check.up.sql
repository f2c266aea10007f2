-- ClickHouse 25.8 cannot search a constant text for a pattern that comes from a column.
ALTER TABLE setting_endpoint_rules
    DROP CONSTRAINT IF EXISTS pattern_compiles,
    ADD CONSTRAINT IF NOT EXISTS pattern_is_valid
        CHECK pattern != '' AND match(left(pattern, 0), concat('(?:', pattern, ')|')) >= match(left(pattern, 0), pattern)
