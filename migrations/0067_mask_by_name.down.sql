ALTER TABLE setting_mask_rules DELETE WHERE updated_at = toDateTime64(1, 6) SETTINGS mutations_sync = 2
