-- Masks one match of the text rules, and keeps its context. Only the groups of the rule that matched are cut out:
-- an array of all groups would take 24 bytes for each rule and match.
CREATE FUNCTION skyhouse_mask_match AS (matched, masks) ->
    arrayMap(
        rule -> arrayMap(
            (head, tail) -> concat(
                -- A context may hold what another rule masks.
                replaceRegexpAll(head, tupleElement(masks, 5), '***'),
                if(
                    length(head) = length(matched),
                    '',
                    skyhouse_hide(substring(matched, length(head) + 1, length(matched) - length(head) - length(tail)), matched, tupleElement(masks, 6))
                ),
                replaceRegexpAll(tail, tupleElement(masks, 5), '***')
            ),
            [if(rule = 0, '', regexpExtract(matched, tupleElement(masks, 4), greatest(2 * rule - 1, 0)))],
            [if(tupleElement(masks, 11)[rule], regexpExtract(matched, tupleElement(masks, 4), 2 * rule), '')]
        )[1],
        [skyhouse_choose(matched, tupleElement(masks, 10), length(tupleElement(masks, 11)))]
    )[1]
