-- An aggregate over mask rules that gives what the other functions here take as masks.
-- ClickHouse compiles a pattern for each row unless it is a constant, so the rules are joined.
-- whole is the pattern with its context. Every insert plans this anew, so it is not worked out here six times.
CREATE FUNCTION skyhouse_masks AS (rule_kind, before, expression, after, whole, rule_hash_key, rule_hint, kept_fields) ->
    (
        -- 1. The hints that are only words.
        groupUniqArrayIf(if(rule_hint = '', '"', rule_hint), skyhouse_is_words(rule_hint)),
        -- 2. Any key of a tag.
        skyhouse_any_of(groupArrayIf(expression, rule_kind = 'tag')),
        -- 3. Any text, with its context.
        skyhouse_any_of(groupArrayIf(whole, rule_kind = 'text')),
        -- 4. A whole match of a rule with a context, as two groups for each: before and after. Past 60 such rules, contexts are masked too.
        concat('^', skyhouse_any_of(groupArrayIf(60)(
            concat('(', skyhouse_without_groups(before), ')(?:', skyhouse_without_groups(expression), ')(', skyhouse_without_groups(after), ')'),
            concat(before, after) != ''
        )), '\\z'),
        -- 5. Any text that needs no context.
        skyhouse_any_of(groupArrayIf(expression, rule_kind = 'text' AND concat(before, after) = '')),
        -- 6. The text rules that hash.
        skyhouse_hashing(rule_kind = 'text', whole, rule_hash_key),
        -- 7. The fields of JSON to leave alone.
        kept_fields,
        -- 8. Any other hint. The names have their own.
        skyhouse_any_of(groupArrayIf(rule_hint, NOT skyhouse_is_words(rule_hint) AND rule_hint != '{name}')),
        -- 9. The tag rules that hash.
        skyhouse_hashing(rule_kind = 'tag', whole, rule_hash_key),
        -- 10. A chooser among the rules of 4.
        skyhouse_chooser(groupArrayIf(60)(whole, concat(before, after) != '')),
        -- 11. Whether each of those has a context after it.
        groupArrayIf(60)(toUInt8(after != ''), concat(before, after) != ''),
        -- 12. Any statement that loses its values.
        skyhouse_any_of(groupArrayIf(expression, rule_kind = 'statement')),
        -- 13. As 3, less what is only spared.
        skyhouse_any_of(groupArrayIf(whole, rule_kind = 'text' AND expression != ''))
    )
