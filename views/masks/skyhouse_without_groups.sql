-- The same regular expression, with no group that captures. Escapes and classes are matched only to pass over them.
CREATE FUNCTION skyhouse_without_groups AS (grouped) ->
    replaceAll(
        replaceAll(
            replaceRegexpAll(grouped, $re$(?s)(\\Q.*?\\E|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\(\?[^P<])|(\()(?:\?P?<\w+>)?$re$, '\\1\x01\\2\x02'),
            '\x01(\x02', '(?:'
        ),
        '\x01\x02', ''
    )
