-- Marks SQL of a dialect that we do not know. Where dialects would end a string or a comment in
-- different places, as after \' or three quotes, the rest of the statement counts as a value.
CREATE FUNCTION skyhouse_mark_unknown_sql AS (statement) ->
    skyhouse_mark_sql_tokens(
        skyhouse_mark_heredoc(statement),
        concat(
            -- Double quotes make a name only beside a dot, or where a table must stand.
            $re$`[^`]*`|\."[a-z_][\w ]*"|"[a-z_][\w ]*"\.(?:"[a-z_][\w ]*"|[a-z_*][\w]*)$re$,
            $re$|\b(?:from|join|into|update|table)\s+(?:"[a-z_][\w]*"(?:[\s;,]|$)|##?\w+)$re$,
            $re$|\[[a-z]\w[\w ]*'[\w ]*\]|#[>-]$re$
        ),
        concat(skyhouse_nested_comment(), $re$|(--|#|//)(?:\S[^\n]*?(?:['"`$]|/\*).*|[^\n]*)$re$),
        concat(
            skyhouse_delimited_strings(),
            $re$|(?:\b(?:[nxbre]|rb|br|u&|_\w+))?(?:'{3}[^'\\]+'{3}|"{3}[^"\\]+"{3}|(?:'{3}|"{3}).*$re$,
            $re$|'(?:[^'\\]|\\[^']|'')*(?:'|\\'.*|\\?$)|"(?:[^"\\]|\\[^"]|"")*(?:"|\\".*|\\?$))$re$,
            $re$|[=!]~\s*/(?:[^/\\]|\\.)*/?|\B[:@$]\w+$re$
        )
    )
