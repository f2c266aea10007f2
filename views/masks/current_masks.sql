-- Masks leave alone the ids, the names of services and instances, and the protocol's enums. It always has one row.
CREATE VIEW current_masks
(
    masks Tuple(Array(String), String, String, String, String, Tuple(String, Array(String)), String, String, Tuple(String, Array(String)), String, Array(UInt8))
        COMMENT 'As skyhouse_masks describes'
) AS
SELECT skyhouse_masks(
    kind, preceded_by, pattern, followed_by, hash_key, hint,
    '^(?:traceId|traceSegmentId|parentTraceSegmentId|service|serviceInstance|parentService|parentServiceInstance|refType|spanType|spanLayer|type|phase|)$'
) AS masks
FROM (SELECT * FROM mask_rules WHERE enabled ORDER BY name)
COMMENT 'The enabled mask rules, joined into a few patterns'
