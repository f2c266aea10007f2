CREATE VIEW alert_trial AS
WITH
    toStartOfMinute(toDateTime({since:DateTime64(3)})) AS _first_minute,
    least(toStartOfMinute(toDateTime({until:DateTime64(3)})), assumeNotNull((SELECT time FROM judged_minute))) AS _last_minute
SELECT rule, name, severity, since, until, value
FROM skyhouse_alert_periods({rule:String}, _first_minute, _last_minute, toDateTime(0))
ORDER BY since, rule, name
COMMENT 'alert_trial(rule, since, until): when a rule would have fired, even if it is switched off'
