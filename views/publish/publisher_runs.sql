CREATE VIEW publisher_runs
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT view AS publisher, status, last_success_time, next_refresh_time, exception
FROM system.view_refreshes
WHERE database = '{database}' AND view IN ('topology_publisher', 'rollup_publisher')
COMMENT 'How the latest run of each installed publisher went. A run against a dead broker shows as a success'
