-- The pattern of strings that choose their own end: dollar quotes, after skyhouse_mark_heredoc, and Oracle's q'[...]'.
-- If we cannot know the end, the string is the rest of the statement.
CREATE FUNCTION skyhouse_delimited_strings AS () ->
    concat(
        $re$\x04[^\x04]*\x04?|\B\$\$.*?(?:\$\$|$)|\B\$(?:\w|[^[:ascii:]])+\$.*$re$,
        $re$|\bn?q'(?:\[.*?\]'|\{.*?\}'|\(.*?\)'|<.*?>'|!.*?!'|#.*?#'|\|.*?\|'|~.*?~'|\^.*?\^'|/.*?/'|".*?"'|.*)$re$
    )
