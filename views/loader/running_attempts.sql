CREATE VIEW running_attempts AS
SELECT
    loaded_at,
    batch_id,
    attempt_id,
    any(a.loader) AS loader,
    -- An attempt that waited under a hold is opened again, with a later deadline.
    argMax(a.started_at, a.recorded_at) AS started_at,
    argMax(a.not_after, a.recorded_at) AS not_after
FROM loader_attempts AS a
WHERE loaded_at GLOBAL IN (SELECT loaded_at FROM loader_attempts WHERE state = 'open' AND not_after > now64(3))
GROUP BY loaded_at, batch_id, attempt_id
HAVING argMax(a.state, a.recorded_at) = 'open' AND not_after > now64(3)
COMMENT 'Attempts whose insert may be in flight now'
