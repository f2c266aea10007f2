-- Whether a service, by its whole name, belongs to a team of the reader. DBAs use it in the row policies of their own tables.
CREATE FUNCTION skyhouse_is_own_service AS (in_database, whole_name) ->
    skyhouse_is_own_team(in_database, skyhouse_team(concat(in_database, '.service_teams'), skyhouse_app_code(whole_name), skyhouse_service_name(whole_name)))
