-- Whether some rule may apply to a record. Vectorscan finds words six times faster than RE2,
-- but gives wrong answers for some classes of characters.
CREATE FUNCTION skyhouse_has_hint AS (record_json, masks) ->
    multiMatchAny(record_json, tupleElement(masks, 1)) OR match(record_json, tupleElement(masks, 8))
