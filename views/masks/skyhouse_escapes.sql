-- Expressions for the ways in which JSON, programming languages, URLs and HTML write a character, once or nested.
CREATE FUNCTION skyhouse_escapes AS (escaped, point) ->
    [
        if(
            point > 0xFFFF,
            concat($re$\\+u$re$, hex(toUInt16(0xD7C0 + intDiv(point, 1024))), $re$\\+u$re$, hex(toUInt16(0xDC00 + point % 1024))),
            concat($re$(?:\\+|%(?:5C)?)u$re$, leftPad(hex(point), 4, '0'))
        ),
        concat($re$\\+u$re$, leftPad(hex(point), 8, '0'), if(point < 256, concat($re$|\\+x$re$, hex(point)), '')),
        concat($re$\\+[ux]\{0*$re$, replaceRegexpOne(hex(point), '^0', ''), '\\}'),
        concat('&(?:amp;)?#(?:0*', toString(point), '|x0*', replaceRegexpOne(hex(point), '^0', ''), ');'),
        -- HTML has a name for each accented letter of Western Europe.
        if(point BETWEEN 0xC0 AND 0xFF, '&[a-z](?:acute|grave|circ|tilde|uml|ring|cedil|slash|[ez]lig);', regexpQuoteMeta(escaped)),
        replaceRegexpAll(hex(escaped), '..', $re$(?:%(?:25)*|\\\\+x)\0$re$),
        arrayStringConcat(arrayMap(byte -> concat($re$\\+$re$, toString(intDiv(byte, 64)), toString(intDiv(byte, 8) % 8), toString(byte % 8)), skyhouse_bytes(escaped))),
        transform(
            escaped,
            [' ', '\'', '"', '&', '<', '>', '\t', '\n', '\r'],
            [$re$\+|%2B|&nbsp;$re$, $re$''|\\+'|&apos;$re$, $re$""|\\+"|&quot;$re$, '&amp;', '&lt;', '&gt;', $re$\\+t$re$, $re$\\+n$re$, $re$\\+r$re$],
            concat($re$\\*$re$, regexpQuoteMeta(escaped))
        ),
        regexpQuoteMeta(escaped)
    ]
