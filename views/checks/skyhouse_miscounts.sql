-- A TTL on the source explains why a table has more than it, but never why it has less.
CREATE FUNCTION skyhouse_miscounts AS (found, wanted, minute, table_full_since, source_full_since) ->
    minute >= table_full_since AND (found < wanted OR (found > wanted AND minute >= source_full_since))
