-- One scan from the left, so that a quote inside a comment or a comment mark inside a string means nothing.
-- Each token found becomes \x01, itself if it is a name, \x02, its opening if it is a comment, and \x03.
-- So only the marks remain of a value. The pattern of comments has two groups.
CREATE FUNCTION skyhouse_mark_sql_tokens AS (statement, names, comments, strings) ->
    replaceRegexpAll(
        statement,
        concat(
            -- Digits after a letter outside ASCII, or after $ or #, may belong to a name, though \b sees a boundary there.
            '(?is)(', names, $re$|::|@@|(?:[^\x00-\x7f]|\b[$#])\d\w*|\b\d+_[a-z]\w*)$re$,
            '|', comments,
            '|', strings,
            -- A bare UUID, and a number in any base, with separators or a unit.
            $re$|\b[0-9a-f]{8}-[0-9a-f]{4}[0-9a-f-]*|(?:\B-)?(?:\B[$.]|\b)\d(?:e[-+]\d|\w|\.\d)*$re$,
            $re$|‘[^’]*’?|\b(?:true|false)\b|\?\d+|%s\b|%\(\w+\)s$re$
        ),
        '\x01\\1\x02\\2\\3\x03'
    )
