-- Turns what skyhouse_mark_statement left into text: ? for a value, and one space for comments and white space.
CREATE FUNCTION skyhouse_resolve_marks AS (marked) ->
    trimBoth(
        replaceRegexpAll(
            replaceRegexpAll(
                replaceRegexpAll(replaceAll(marked, '\x01\x02\x03', '?'), $re$\x01\x02[^\x03]+\x03$re$, ' '),
                $re$[\x01-\x04]+$re$,
                ''
            ),
            -- A lone space is skipped, for speed.
            $re$\s{2,}|[\t\n\f\r]$re$,
            ' '
        )
    )
