-- The rules that erase one value, each as what precedes a secret, the secret, and what follows it. The first to match wins.
-- A rule without a secret spares its match. occurrences is whole, longer (only as a part of a longer value) or all.
-- Only a script with spaces has longer values. A text of over 200 characters is a part of none, and four copies of it would not compile.
CREATE FUNCTION skyhouse_erasing_rules AS (erased, occurrences) ->
    arrayMap(
        (value, letter, is_address) -> arrayMap(
            (ahead, behind, escape) -> arrayFilter(
                (rule, applies) -> applies,
                [
                    -- The id of a trace or a segment, as logs print it.
                    ($re$\b[0-9a-f]{32}(?:\.\d+\.\d+)?\b$re$, '', ''),
                    if(occurrences = 'longer', (concat(escape, '?'), value, behind), (concat(escape, '?', value, behind), '', '')),
                    if(occurrences = 'longer', (concat(escape, value), '', ''), (escape, value, '')),
                    if(occurrences = 'longer', (ahead, value, ''), (concat(ahead, value), '', '')),
                    if(occurrences = 'longer', (value, '', ''), ('(?:)', value, ''))
                ],
                [
                    length(erased) < 32,
                    occurrences != 'all' AND lengthUTF8(erased) <= 200 AND match(erased, concat(letter, '$')),
                    occurrences != 'all' AND lengthUTF8(erased) <= 200 AND match(erased, concat('^', letter)),
                    occurrences != 'all' AND lengthUTF8(erased) <= 200 AND match(erased, concat('^', letter)),
                    true
                ]
            ),
            [concat('(?:', letter, multiIf(is_address, '[._+-]?', match(erased, '^\\d'), '|\\d\\.', ''), ')')],
            [concat('(?:', multiIf(is_address, '[.-]?', match(erased, '\\d$'), '\\.\\d|', ''), letter, ')')],
            -- Its last letter or digit is no part of a word.
            [$re$(?:%(?:25)*[[:xdigit:]]{2}|\\(?:[nrt]|u[[:xdigit:]]{4}|x[[:xdigit:]]{2}))$re$]
        )[1],
        [skyhouse_any_spelling(erased)],
        [$re$[0-9A-Za-z\x{c0}-\x{d6}\x{d8}-\x{f6}\x{f8}-\x{dff}\x{1e00}-\x{1fff}]$re$],
        [position(erased, '@') > 0]
    )[1]
