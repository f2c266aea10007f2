CREATE VIEW check_deduplication_window
(
    table   String COMMENT 'Table that it is about',
    day     Date   COMMENT 'Day in UTC',
    finding String COMMENT 'What is wrong'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT DISTINCT
    table,
    toDate(now(), 'UTC') AS day,
    concat(
        if(batches = 0, 'a retry would count twice in it', 'it forgets a batch within a day, so a longer outage stops loading'),
        ': run ALTER TABLE ', database, '.', table, ' MODIFY SETTING ', setting, if(batches = 0, ' = 20000', '_seconds = 2592000')
    ) AS finding
FROM deduplication_windows
WHERE batches = 0 OR seconds < 86400
COMMENT 'Tables that an insert reaches and whose deduplication window is missing or too short'
