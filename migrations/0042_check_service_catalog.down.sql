ALTER TABLE setting_service_catalog
    DROP CONSTRAINT IF EXISTS service_is_split_into_app_code_and_service_name
