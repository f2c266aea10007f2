-- Hides the values that only their place tells from a name: passwords in DDL, and the data after an INSERT or COPY.
-- It also joins the words of one value.
CREATE FUNCTION skyhouse_hide_bare_values AS (statement) ->
    replaceRegexpAll(
        replaceRegexpAll(
            statement,
            concat(
                $re$(?i)(\bidentified(?: (?:with|via) \S+)? (?:by|as|using)(?: values| password)? ?)$re$,
                $re$(?:"[^"]*"?|[^\s;]+)(?:(?: ?, ?| replace )(?:"[^"]*"?|[^\s;]+))*$re$,
                $re$|((?:^|; ?)(?:(?:create|alter|modify) (?:or replace )?(?:user|role|login|group)\b[^;]*? password|set password(?: for \S+)?$re$,
                $re$|connect\b[^;]*? using)\b ?(?:= ?)?)(?:"[^"]*"?|[^\s;]+)$re$,
                $re$|(^insert into (?:table )?[^ (]+ ?(?:\([^)]*\) ?)?(?:settings .*? )?format \w+ ?|^insert into .*?\) format \w+ ?$re$,
                $re$|\bfrom stdin\b[^;]*; ?).+$re$
            ),
            '\\1\\2\\3?'
        ),
        $re$\?(?: ?\?)+$re$,
        '?'
    )
