-- Whether a chart reads the minutes (60) or the hours (3600). The minutes of a service are kept for 7 days.
CREATE FUNCTION skyhouse_step AS (range_start, range_end) ->
    if(range_end - range_start <= 2 * 86400 AND range_start > now() - INTERVAL 6 DAY, 60, 3600)
