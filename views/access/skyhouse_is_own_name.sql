-- Whether the catalogue gives exactly this name, outside any application, to a team of the reader.
-- The name may be that of a database, which the row for all services without an application must not claim.
CREATE FUNCTION skyhouse_is_own_name AS (in_database, bare_name) ->
    bare_name != '' AND skyhouse_is_own_team(in_database, dictGet(concat(in_database, '.service_teams'), 'team', sipHash64('', CAST(bare_name AS String))))
