-- The masks that erase one value: as it is, in a URL, and inside a text that is itself JSON. An aggregate over one row.
CREATE FUNCTION skyhouse_masks_for AS (erased) ->
    skyhouse_masks(
        'text', '',
        concat('(?i)', arrayStringConcat(
            arrayMap(
                form -> regexpQuoteMeta(form),
                arrayDistinct([
                    erased, encodeURLComponent(erased), encodeURLFormComponent(erased), replaceAll(erased, '\'', '\'\''),
                    substring(toJSONString(erased), 2, -1), replaceAll(substring(toJSONString(erased), 2, -1), '/', '\\/')
                ])
            ),
            '|'
        )),
        '', '',
        -- JSON never escapes letters and digits, so a record with the value has its longest word.
        concat('(?i)', ifNull(nullIf(left(arraySort(word -> -length(word), extractAll(erased, '[0-9A-Za-z]+'))[1], 64), ''), '"')),
        '^(?:refType|spanType|spanLayer|)$'
    )
