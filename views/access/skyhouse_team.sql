-- The team of a service, or else of its application. The first argument names the dictionary service_teams.
CREATE FUNCTION skyhouse_team AS (teams, of_app, of_service) ->
    dictGetOrDefault(
        teams, 'team', sipHash64(CAST(of_app AS String), CAST(of_service AS String)),
        dictGet(teams, 'team', sipHash64(CAST(of_app AS String), ''))
    )
