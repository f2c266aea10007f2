-- How skyhouse erase rewrites a text in a column. JSON that we wrote stays valid, and bytes that could not be decoded go whole.
-- Ids stay. With rules, which leave the names of services alone in JSON, so do their columns.
CREATE FUNCTION skyhouse_mask_column AS (column_name, cell, masks) ->
    multiIf(
        match(column_name, '(?:batch|stream|gap|trace|segment)_ids?$'),
        cell,
        match('service', tupleElement(masks, 7)) AND match(column_name, '(?:service|instance)_ids?$|^(?:service|service_name|app_code|environment|data_center|ip|service_ip|callers|source)$'),
        cell,
        column_name IN ('payload', 'spans', 'refs', 'content') AND skyhouse_is_our_json(cell),
        if(skyhouse_has_hint(cell, masks), skyhouse_mask_json(cell, masks), cell),
        column_name IN ('raw', 'content'),
        if(skyhouse_needs_masks(cell, masks), '', cell),
        match(cell, tupleElement(masks, 3)),
        skyhouse_mask_text(cell, masks),
        cell
    )
