-- The value of each wanted key, all of which must be among the even keys. A lambda that named the values
-- would copy them for each element. So the wanted keys are sorted in behind their equals, filled, and sorted back.
CREATE FUNCTION skyhouse_look_up AS (keys, items, wanted) ->
    arraySlice(
        arraySort(
            (_, place) -> place,
            arrayFill(
                (_, key) -> key % 2 = 0,
                arraySort((_, key) -> key, arrayConcat(items, items), skyhouse_merge_keys(keys, wanted)),
                arraySort(skyhouse_merge_keys(keys, wanted))
            ),
            arraySort((_, key) -> key, range(2 * length(keys)), skyhouse_merge_keys(keys, wanted))
        ),
        length(keys) + 1
    )
