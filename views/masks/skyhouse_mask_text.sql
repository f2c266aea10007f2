-- Applies the text rules. Matches are set off by two characters that Unicode never assigns, and the text is split there.
CREATE FUNCTION skyhouse_mask_text AS (plain, masks) ->
    arrayStringConcat(arrayMap(
        part -> if(startsWith(part, '\xEF\xB7\x91'), skyhouse_mask_match(substring(part, 4), masks), part),
        splitByString('\xEF\xB7\x90', replaceRegexpAll(replaceAll(plain, '\xEF\xB7\x90', ''), tupleElement(masks, 3), '\xEF\xB7\x90\xEF\xB7\x91\\0\xEF\xB7\x90'))
    ))
