-- How long a span waited for each child alone. The children are (end, start, ...) within the span, latest end first.
-- Going back in time, a child counts from where those before it began. The cumulative sum is a running minimum.
CREATE FUNCTION skyhouse_waits AS (children) ->
    arrayMap(
        (child, earliest) -> greatest(least(tupleElement(child, 1), earliest) - tupleElement(child, 2), 0),
        children,
        arrayPopBack(arrayPushFront(
            arrayMap(
                (child, excess) -> tupleElement(child, 2) - excess,
                children,
                arrayCumSumNonNegative(arrayDifference(tupleElement(children, 2)))
            ),
            toInt64(9223372036854775807)
        ))
    )
