-- Puts children (start, duration, is a Server span, ...) inside their parent, as (end, start, child), latest end first.
-- A Server span ran on another clock, so it is moved. Any other is cut.
CREATE FUNCTION skyhouse_fit_children AS (children, parent_start, parent_end) ->
    arrayReverseSort(
        fitted -> (tupleElement(fitted, 1), -tupleElement(fitted, 2), tupleElement(fitted, 3)),
        arrayMap(
            (child, start) -> (least(greatest(start + tupleElement(child, 2), parent_start), parent_end), least(greatest(start, parent_start), parent_end), child),
            children,
            arrayMap(
                child -> if(
                    tupleElement(child, 3),
                    greatest(least(tupleElement(child, 1), parent_end - tupleElement(child, 2)), parent_start),
                    tupleElement(child, 1)
                ),
                children
            )
        )
    )
