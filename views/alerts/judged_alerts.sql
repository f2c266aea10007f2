CREATE VIEW judged_alerts
(
    rule            String   COMMENT 'As in alert_log',
    name            String   COMMENT 'As in alert_log',
    scope           String   COMMENT 'As in alert_log',
    severity        String   COMMENT 'As in alert_log',
    since           DateTime COMMENT 'When it began, as far as the minutes of its rule tell',
    value           Float64  COMMENT 'As in alert_log',
    threshold       Float64  COMMENT 'As in alert_log',
    app_code        String   COMMENT 'As in alert_log',
    service_name    String   COMMENT 'As in alert_log',
    example_key     String   COMMENT 'Names the traces from which an example is taken',
    last_bad_minute DateTime COMMENT 'The minute from which it is taken',
    is_about_errors UInt8    COMMENT 'A failed trace is a better example than a slow one'
) AS
WITH assumeNotNull((SELECT (time, loaded_through) FROM judged_minute)) AS _judged
SELECT rule, name, scope, severity, since, value, threshold, app_code, service_name, example_key, last_bad_minute, is_about_errors
FROM skyhouse_alert_periods('', _judged.1, _judged.1, _judged.2)
COMMENT 'What the enabled rules say of the latest closed minute. Query alerts, which has it stored'
