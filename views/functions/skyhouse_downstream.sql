-- All that rows reach from some starts, over an array of (source, target). Each round follows them one step further.
CREATE FUNCTION skyhouse_downstream AS (edges, starts) ->
    arrayFold(
        (found, round) -> arrayDistinct(arrayConcat(found, tupleElement(arrayFilter(edge -> has(found, tupleElement(edge, 1)), edges), 2))),
        range(50),
        starts
    )
