-- The shortest time for which a TTL expression keeps a row, or 0 if that cannot be read from it.
-- An interval may be a number, a product of two, or a choice among numbers.
CREATE FUNCTION skyhouse_ttl_seconds AS (expression) ->
    arrayMin(
        arrayMap(
            found -> transform(
                found[1], ['Second', 'Minute', 'Hour', 'Day', 'Week', 'Month', 'Quarter', 'Year'], [1, 60, 3600, 86400, 604800, 2419200, 7689600, 31536000], 0
            ) * toUInt64OrZero(found[2]) * greatest(toUInt64OrZero(found[3]), 1),
            arrayConcat(
                extractAllGroups(expression, $re$toInterval(\w+)\('?(\d*)(?: \* (\d+))?'?\)$re$),
                extractAllGroups(expression, $re$add(\w+)s\((?:[^()]|\([^()]*\))*, (\d+)(?: \* (\d+))?\)$re$),
                arrayMap(seconds -> ['Second', seconds, ''], extractAll(expression, $re$ \+ (\d{4,})$re$)),
                arrayMap(
                    number -> [extract(expression, $re$toInterval(\w+)\((?:if|multiIf)\($re$), number, ''],
                    extractAll(extract(expression, $re$toInterval\w+\((?:if|multiIf)\((.*)$re$), $re$, (\d+)\b$re$)
                )
            )
        )
    )
