DROP TABLE IF EXISTS setting_mask_rules
