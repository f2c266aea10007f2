ALTER TABLE setting_alert_rules DELETE WHERE measure = 'rejected_records'
