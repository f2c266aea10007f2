ALTER TABLE setting_components
    ADD CONSTRAINT IF NOT EXISTS id_is_not_negative
        CHECK component_id >= 0,
    ADD CONSTRAINT IF NOT EXISTS name_is_not_empty
        CHECK name != ''
