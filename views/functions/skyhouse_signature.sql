-- What follows the JSON of a message on a server that writes no headers, so that a database can tell
-- its own messages on a shared topic. It is white space, which no JSON parser sees, and none for obs_dw.
CREATE FUNCTION skyhouse_signature AS (database_name) ->
    if(database_name = 'obs_dw', '', translate(bin(CRC32(database_name)), '01', ' \t'))
