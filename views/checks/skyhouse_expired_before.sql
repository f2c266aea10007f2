-- The time from which on a TTL expression has taken nothing. One that rounds a row's time down takes the row sooner.
CREATE FUNCTION skyhouse_expired_before AS (expression, seconds) ->
    toDateTime(least(toInt64(now()), greatest(0, toInt64(now()) - toInt64(seconds) + multiIf(
        match(expression, 'toStartOf(Year|Quarter)'), toInt64(366 * 86400),
        match(expression, 'toStartOfMonth'), toInt64(31 * 86400),
        match(expression, 'toStartOfWeek|toMonday'), toInt64(7 * 86400),
        match(expression, 'toStartOfDay|toDate\\('), 86400 - least(toInt64(now()) % 86400, toInt64(now() - toStartOfDay(now()))),
        match(expression, 'toStartOf'), 3600,
        0
    ))), 'UTC')
