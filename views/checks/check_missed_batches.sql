-- A batch counts under the days of its records. A table without days is rebuilt whole, which is noted under 1970.
CREATE VIEW check_missed_batches
(
    table   String COMMENT 'Table that is wrong',
    day     Date   COMMENT 'Day in UTC',
    finding String COMMENT 'What is wrong'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    marked AS (SELECT loaded_at FROM loader_attempts WHERE notEmpty(missed_tables)),
    misses AS (
        SELECT
            loaded_at,
            batch_id,
            arrayJoin(groupUniqArrayArray(missed_tables)) AS table,
            argMaxIf(error, recorded_at, notEmpty(missed_tables)) AS cause,
            max(recorded_at) AS ended_at
        FROM loader_attempts
        WHERE loaded_at GLOBAL IN marked
        GROUP BY loaded_at, batch_id
        HAVING countIf(state = 'done') > 0
    )
SELECT
    m.table AS table,
    b.day AS day,
    concat('is wrong about ', toString(count()), ' batches of ', toString(sum(b.records)), ' records: ', argMax(m.cause, m.ended_at)) AS finding
FROM misses AS m
INNER JOIN
(
    SELECT loaded_at, batch_id, toDate(time, 'UTC') AS day, count() AS records
    FROM stored_records
    WHERE loaded_at GLOBAL IN marked
    GROUP BY loaded_at, batch_id, day
) AS b ON b.loaded_at = m.loaded_at AND b.batch_id = m.batch_id
LEFT JOIN
(
    SELECT table, maxMap(map(day, rebuilt_at)) AS rebuilt_at
    FROM rebuilds
    GROUP BY table
) AS r ON r.table = m.table
WHERE greatest(r.rebuilt_at[b.day], r.rebuilt_at[toDate(0)]) < m.ended_at AND m.table GLOBAL IN (SELECT table FROM fed_tables)
GROUP BY table, day
SETTINGS join_use_nulls = 0
COMMENT 'Tables that a failing view left without a batch, or that count a record which was set aside'
