DROP TABLE IF EXISTS setting_alert_rules
