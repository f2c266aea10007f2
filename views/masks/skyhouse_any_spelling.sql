-- An expression for a text in any letter case, with any of its characters escaped. Nobody escapes ASCII letters and digits.
CREATE FUNCTION skyhouse_any_spelling AS (spelt) ->
    concat('(?i:', arrayStringConcat(arrayMap(
        character -> if(
            match(character, '^[0-9A-Za-z]$'),
            character,
            concat('(?:', arrayStringConcat(arrayDistinct(arrayFlatten(arrayMap(
                cased -> skyhouse_escapes(cased, skyhouse_code_point(cased)),
                arrayFilter(cased -> lengthUTF8(cased) = 1, arrayDistinct([character, lowerUTF8(character), upperUTF8(character)]))
            ))), '|'), ')')
        ),
        extractAll(spelt, '(?s).')
    )), ')')
