-- An aggregate over mask rules that gives what the other functions here take as masks.
-- ClickHouse compiles a pattern for each row unless it is a constant, so the rules are joined.
CREATE FUNCTION skyhouse_masks AS (rule_kind, before, expression, after, rule_hash_key, rule_hint, kept_fields) ->
    (
        -- 1. The hints that are only words.
        groupUniqArrayIf(if(rule_hint = '', '"', rule_hint), skyhouse_is_words(rule_hint)),
        -- 2. Any key of a tag.
        skyhouse_any_of(groupArrayIf(expression, rule_kind = 'tag')),
        -- 3. Any text, with its context.
        skyhouse_any_of(groupArrayIf(concat('(?:', before, ')(?:', expression, ')(?:', after, ')'), rule_kind = 'text')),
        -- 4. A whole match, as three groups for each rule: before, the secret, after. Past 40 rules, contexts are masked too.
        concat('^(?:', skyhouse_any_of(arrayPushBack(
            groupArrayIf(40)(
                arrayStringConcat(arrayMap(part -> concat('(', skyhouse_without_groups(part), ')'), [before, expression, after])),
                concat(before, after) != ''
            ),
            '()((?s).*)()'
        )), ')\\z'),
        -- 5. Any text that needs no context.
        skyhouse_any_of(groupArrayIf(expression, rule_kind = 'text' AND concat(before, after) = '')),
        -- 6. The kind, pattern and key of each rule that hashes.
        groupArrayIf((rule_kind, concat('(?:', before, ')(?:', expression, ')(?:', after, ')'), rule_hash_key), rule_hash_key != ''),
        -- 7. The fields of JSON to leave alone.
        kept_fields,
        -- 8. Any other hint.
        skyhouse_any_of(groupArrayIf(rule_hint, NOT skyhouse_is_words(rule_hint)))
    )
