-- The UTC days that some hours touch. In a zone such as India's, an hour can touch two.
CREATE FUNCTION skyhouse_days_of AS (hour_starts) ->
    arrayDistinct(arrayFlatten(arrayMap(hour_start -> [toDate(hour_start, 'UTC'), toDate(hour_start + 3599, 'UTC')], hour_starts)))
