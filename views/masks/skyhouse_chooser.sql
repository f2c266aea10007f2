-- Joins expressions for skyhouse_choose. Each takes one more dot than the one before, so the length of a match tells which it was.
-- The subject is followed by a line end there, which is why $ and \z must match before one.
CREATE FUNCTION skyhouse_chooser AS (choices) ->
    concat('(?m)\\A', skyhouse_any_of(arrayMap(
        (choice, place) -> concat(
            '(?:', replaceRegexpAll(skyhouse_without_groups(choice), $re$((?:^|[^\\])(?:\\\\)*)\\z$re$, '\\1$'), ')\n\xEF\xB7\x90', repeat('\\.', place)
        ),
        choices, arrayEnumerate(choices)
    )))
