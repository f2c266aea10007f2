CREATE VIEW silenced_alerts
(
    rule   String   COMMENT 'The rule',
    name   String   COMMENT 'What the alert is about',
    until  DateTime COMMENT 'When the silence ends',
    reason String   COMMENT 'What the silence is for'
) AS
SELECT rule, name, silence.until AS until, reason
FROM (SELECT rule, name FROM alert_history WHERE until IS NULL) AS alert
CROSS JOIN (SELECT * FROM setting_alert_silences FINAL WHERE enabled AND since <= now() AND until > now()) AS silence
WHERE skyhouse_silences(rule_pattern, name_pattern, rule, name)
COMMENT 'Alerts that are firing under a silence'
