-- Masks a stored record, or a part of one, so that JSON that we wrote stays valid.
CREATE FUNCTION skyhouse_mask_record AS (cell, masks) ->
    multiIf(
        NOT skyhouse_is_our_json(cell), skyhouse_mask_cell(cell, masks),
        skyhouse_has_hint(cell, masks), skyhouse_mask_json(cell, masks),
        cell
    )
