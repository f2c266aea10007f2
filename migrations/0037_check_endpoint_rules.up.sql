-- Groups are the opening brackets that are not escaped, in a class or marked (?: as no group.
-- In a string of SQL, a single \b is a backspace.
ALTER TABLE setting_endpoint_rules
    ADD CONSTRAINT IF NOT EXISTS pattern_has_each_group_that_the_name_uses
        CHECK NOT enabled OR arrayMax(CAST(extractAll(endpoint_group, $re$[\\$](\d)$re$), 'Array(UInt8)')) <= countSubstrings(
            replaceRegexpAll(pattern, $re$\\Q.*?\\E|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?[^P<]$re$, ''),
            '('
        ),
    ADD CONSTRAINT IF NOT EXISTS rule_groups_or_excludes
        CHECK NOT enabled OR exclude OR endpoint_group != '',
    ADD CONSTRAINT IF NOT EXISTS backslashes_are_doubled
        CHECK NOT enabled OR NOT match(concat(pattern, endpoint_group), $re$[\x00-\x08]$re$)
