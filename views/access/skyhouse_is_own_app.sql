-- Whether an application and every one of its services belong to teams of the reader.
CREATE FUNCTION skyhouse_is_own_app AS (in_database, of_app) ->
    arrayAll(
        app_team -> skyhouse_is_own_team(in_database, app_team),
        dictGetOrDefault(concat(in_database, '.service_teams'), 'app_teams', sipHash64(CAST(of_app AS String), ''), [''])
    )
