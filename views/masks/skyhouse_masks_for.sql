-- The masks that erase one value. An aggregate over the rows of skyhouse_erasing_rules.
CREATE FUNCTION skyhouse_masks_for AS (erased_value, erasing_rule) ->
    skyhouse_masks(
        'text', tupleElement(erasing_rule, 1), tupleElement(erasing_rule, 2), tupleElement(erasing_rule, 3),
        skyhouse_in_context(tupleElement(erasing_rule, 1), tupleElement(erasing_rule, 2), tupleElement(erasing_rule, 3)), '',
        -- Nobody escapes letters and digits, so a record with the value has its longest word, which is quicker to find.
        if(
            match(erased_value, '[0-9A-Za-z]{3}'),
            concat('(?i)', left(arraySort(word -> -length(word), extractAll(erased_value, '[0-9A-Za-z]+'))[1], 64)),
            skyhouse_any_spelling(erased_value)
        ),
        '^(?:traceId|traceSegmentId|parentTraceSegmentId|refType|spanType|spanLayer|)$'
    )
