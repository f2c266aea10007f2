ALTER TABLE setting_endpoint_rules
    DROP CONSTRAINT IF EXISTS pattern_has_each_group_that_the_name_uses,
    DROP CONSTRAINT IF EXISTS rule_groups_or_excludes,
    DROP CONSTRAINT IF EXISTS backslashes_are_doubled
