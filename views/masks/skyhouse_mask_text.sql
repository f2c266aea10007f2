-- Applies the text rules. Matches are set off by two characters that Unicode never assigns, and the text is split there.
CREATE FUNCTION skyhouse_mask_text AS (plain, masks) ->
    arrayStringConcat(arrayMap(
        part -> if(
            startsWith(part, '\xEF\xB7\x91'),
            arrayMap(
                groups -> arrayStringConcat(arrayMap(
                    -- A context may hold what another rule masks.
                    (group, place) -> if(place % 3 = 2, skyhouse_hide(group, 'text', substring(part, 4), masks), replaceRegexpAll(group, tupleElement(masks, 5), '***')),
                    arrayFilter(group -> group != '', groups),
                    arrayFilter((_, group) -> group != '', arrayEnumerate(groups), groups)
                )),
                [extractGroups(substring(part, 4), tupleElement(masks, 4))]
            )[1],
            part
        ),
        splitByString('\xEF\xB7\x90', replaceRegexpAll(replaceAll(plain, '\xEF\xB7\x90', ''), tupleElement(masks, 3), '\xEF\xB7\x90\xEF\xB7\x91\\0\xEF\xB7\x90'))
    ))
