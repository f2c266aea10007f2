-- Masks what is kept of a record that may not have been decoded.
CREATE FUNCTION skyhouse_mask_rejected AS (kept, masks) ->
    multiIf(
        NOT skyhouse_is_our_json(kept), skyhouse_mask_bytes(kept, masks),
        skyhouse_has_hint(kept, masks), skyhouse_mask_json(kept, masks),
        kept
    )
