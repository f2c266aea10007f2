ALTER TABLE setting_service_catalog
    ADD CONSTRAINT IF NOT EXISTS service_is_split_into_app_code_and_service_name
        CHECK position(app_code, '::') = 0 AND (app_code != '' OR position(service_name, '::') = 0)
