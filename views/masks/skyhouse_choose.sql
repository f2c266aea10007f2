-- The place of the first of a chooser's expressions that matches all of a subject, or 0.
-- A search of an array of expressions would copy them all, and the subject, for each row.
CREATE FUNCTION skyhouse_choose AS (candidate, chooser, choice_count) ->
    toUInt32(greatest(length(regexpExtract(concat(candidate, concat('\n\xEF\xB7\x90', repeat('.', choice_count))), chooser, 0)) - length(candidate) - 4, 0))
