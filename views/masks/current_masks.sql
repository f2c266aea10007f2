-- Masks leave alone the ids, the names of services and instances, and the protocol's enums. It always has one row.
CREATE VIEW current_masks
(
    masks Tuple(Array(String), String, String, String, String, Tuple(String, Array(String)), String, String, Tuple(String, Array(String)), String, Array(UInt8), String, String)
        COMMENT 'As skyhouse_masks describes'
) AS
SELECT skyhouse_masks(
    if(kind = 'spare', 'text', kind),
    -- What is spared is a context without a secret.
    if(kind = 'spare', skyhouse_in_context(parts[1], parts[2], parts[3]), parts[1]), if(kind = 'spare', '', parts[2]), if(kind = 'spare', '', parts[3]),
    hash_key, hint,
    '^(?:traceId|traceSegmentId|parentTraceSegmentId|service|serviceInstance|parentService|parentServiceInstance|refType|spanType|spanLayer|type|phase|)$'
) AS masks
FROM
(
    SELECT
        kind, hash_key, hint,
        concat('(?i:', skyhouse_any_of(arraySort(groupArrayIf(pattern, kind = 'name') OVER ())), ')') AS names,
        arrayMap(part -> replaceAll(part, '{name}', names), [preceded_by, pattern, followed_by]) AS parts
    FROM mask_rules
    WHERE enabled
    -- Where two rules match at one place, the first wins.
    ORDER BY multiIf(kind = 'spare', 1, position(concat(preceded_by, pattern), '{name}') > 0, 2, 0), name
)
COMMENT 'The enabled mask rules, joined into a few patterns'
