-- The ten innermost frames of a stack, without what changes between builds or calls: line numbers, generated names,
-- and PHP's arguments. Further frames would depend on where the agent cut the stack. Python lists the innermost last.
CREATE FUNCTION skyhouse_frames AS (stack) ->
    replaceRegexpAll(
        arrayStringConcat(
            arrayConcat(
                arraySlice(extractAll(stack, $re$(?m)^[ \t]*(at [^\r\n]+|#\d+ [^\r\n]+|/\S+\.go:\d+)$re$), 1, 10),
                arraySlice(arrayReverse(extractAll(stack, $re$(?m)^[ \t]*(File "[^\r\n]+)$re$)), 1, 10)
            ),
            '\n'
        ),
        $re$(?m)(\): [^(\n]*)\(.*$| ~?\[[^\]\n]*\]$|(?:[:(#$]|line |__|Proxy|Accessor)\d+\b|0x[0-9a-f]+|\$[0-9a-f]{6,}|[/-][\d.]*\d[\da-f]{5,}$re$,
        '\\1'
    )
