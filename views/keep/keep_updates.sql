CREATE VIEW keep_updates
(
    kind       Enum8('trace' = 1, 'order' = 2, 'batch' = 3, 'copied' = 4) COMMENT 'In the order in which keep_judge must write them',
    run_at     DateTime64(3),
    key        UInt64,
    seconds    Array(DateTime),
    conditions Array(UInt32),
    consumers  Array(UInt64),
    rule       String,
    days       UInt32,
    minute     DateTime,
    keep_until DateTime,
    logs_until DateTime,
    expires_at DateTime
) AS
WITH
    assumeNotNull((SELECT (started_at, loaded_at, marks) FROM next_keep_run)) AS _run,
    _run.1 AS _now,
    toStartOfHour(toDateTime(_now)) + 3600 + skyhouse_lifetime('judged') AS _held_until,
    toDateTime(0) AS _never
SELECT
    CAST(note.1, 'Enum8(\'trace\' = 1, \'order\' = 2, \'batch\' = 3, \'copied\' = 4)') AS kind,
    if(note.1 = 1, toDateTime64(0, 3), _now) AS run_at,
    note.2 AS key,
    arrayResize(t.seconds, multiIf(note.1 = 2, length(t.seconds), note.3, t.new_second_count, 0)) AS seconds,
    arrayResize(t.met, (note.1 = 1 AND note.3) * length(t.met)) AS conditions,
    arrayResize(t.new_consumers, (note.1 = 1 AND note.3) * length(t.new_consumers)) AS consumers,
    if(note.3, t.verdict.3, '') AS rule,
    if(note.3, t.verdict.1, 0) AS days,
    if(note.1 = 2 AND note.3 AND t.is_chosen, t.new_minute, _never) AS minute,
    if(note.3, t.verdict.2, _never) AS keep_until,
    greatest(t.verdict.2, if(note.3, t.earlier_logs_until, _never)) AS logs_until,
    greatest(_held_until, if(note.1 = 1, logs_until, _never)) AS expires_at
FROM skyhouse_judged_traces(_run.2, _now) AS t
-- Each is a kind of note, its key, and whether that is the trace's own, not a consumer's.
ARRAY JOIN arrayConcat(
    arrayResize([(1, t.key, true), (2, t.key, true)], 1 + (greatest(t.verdict.2, t.earlier_logs_until) > _now)),
    arrayFlatten(arrayMap(consumer -> [(1, consumer, false), (2, consumer, false)], arrayResize(t.consumers, (t.verdict.2 > _now) * length(t.consumers))))
) AS note

UNION ALL

SELECT 'batch', _now, mark.1, [], [mark.2], [], '', 0, _never, _never, _never, _held_until + INTERVAL 3 DAY
FROM (SELECT arrayJoin(_run.3) AS mark)

UNION ALL

SELECT 'copied', through, 0, [], [], [], '', 0, _never, _never, _never, _held_until
FROM copied_orders
COMMENT 'Internal. The notes that a run of keep_judge would write now'
