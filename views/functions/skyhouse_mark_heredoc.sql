-- RE2 cannot ask for the same text twice, so the tag of the first $tag$...$tag$ string becomes \x04.
CREATE FUNCTION skyhouse_mark_heredoc AS (statement) ->
    replaceAll(statement, extract(statement, $re$(?:^|[^\w$])(\$(?:\w|[^[:ascii:]])+\$)$re$), '\x04')
