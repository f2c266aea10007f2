ALTER TABLE setting_pipeline DELETE WHERE name IN ('set_aside_duplicates', 'duplicates_since')
