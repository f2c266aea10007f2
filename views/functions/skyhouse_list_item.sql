-- The pattern of one item of a list: ?, NULL or brackets up to four deep, with a word before it or casts after it.
CREATE FUNCTION skyhouse_list_item AS () ->
    concat(
        $re$(?:(?:[\w.]+ ?)?(?:[-+]?\?|$re$,
        repeat($re$[(\[{](?:[^()\[\]{}]|$re$, 3), $re$[(\[{][^()\[\]{}]*(?:[)\]}]|$)$re$, repeat($re$)*(?:[)\]}]|$)$re$, 3),
        $re$)|null\b)(?: ?:: ?[\w."]+(?: (?:varying|precision|with(?:out)? time zone))?(?:\(\?\))?(?:\[\])?)*$re$
    )
