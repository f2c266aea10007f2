ALTER TABLE setting_components
    DROP CONSTRAINT IF EXISTS id_is_not_negative,
    DROP CONSTRAINT IF EXISTS name_is_not_empty
