-- Whether the reader has the role of a team. Row policies call it from any database, so they name Skyhouse's.
CREATE FUNCTION skyhouse_is_own_team AS (in_database, team_name) ->
    has(enabledRoles(), concat(in_database, '_team_', team_name))
