CREATE VIEW service_team_keys
(
    key  UInt64 COMMENT 'Hash of the application and the service',
    team String COMMENT 'From setting_service_catalog'
) AS
SELECT sipHash64(app_code, service_name) AS key, argMax(team, updated_at) AS team
FROM setting_service_catalog
GROUP BY app_code, service_name
COMMENT 'setting_service_catalog in the shape that the dictionary service_teams loads'
