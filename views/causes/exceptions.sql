-- The fingerprint is of the class and the frames. The message counts only without frames, as for Go's errors.
CREATE VIEW exceptions AS
SELECT
    service,
    lower(leftPad(hex(cityHash64(type, if(frames = '', skyhouse_message_kind(thrown.message), frames))), 16, '0')) AS fingerprint,
    any(type) AS exception_type,
    leftUTF8(argMax(thrown.message, (time, trace_id)), 1000) AS message,
    count() AS exception_count,
    min(time) AS first_seen,
    max(time) AS last_seen,
    argMax(trace_id, (time, trace_id)) AS example_trace_id,
    argMax(stack, (time, trace_id)) AS example_stack
FROM
(
    SELECT
        service, trace_id,
        fromUnixTimestamp64Milli(start_ms) AS time,
        skyhouse_exception_type(fields) AS type,
        skyhouse_error_message(fields) AS message,
        skyhouse_stack(fields) AS stack,
        skyhouse_frames(stack) AS frames
    FROM
    (
        SELECT service, trace_id, start_ms, has_error, arrayJoin(logs.data) AS fields
        FROM segment_spans
        WHERE segment_start >= {since:DateTime64(3)} AND segment_start < {until:DateTime64(3)} AND (segment_failed OR segment_has_stack)
    )
    WHERE stack != '' OR has_error AND message != ''
) AS thrown
GROUP BY service, fingerprint
ORDER BY exception_count DESC, service, fingerprint
COMMENT 'exceptions(since, until): the exceptions of each service, by a fingerprint that survives changed line numbers and ids'
