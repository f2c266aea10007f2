-- The function with which skyhouse erase rewrites the texts of a column, or '' to leave it alone.
-- Ids stay. With rules, which leave the names of services alone in JSON, so do their columns.
CREATE FUNCTION skyhouse_masker_of AS (column_name, masks) ->
    multiIf(
        match(column_name, '(?:batch|stream|gap|trace|segment)_ids?$'), '',
        match('service', tupleElement(masks, 7))
            AND match(column_name, '(?:service|instance)_ids?$|^(?:service|service_name|app_code|environment|data_center|ip|service_ip|callers|source)$'), '',
        column_name IN ('payload', 'spans', 'refs'), 'skyhouse_mask_record',
        column_name = 'content', 'skyhouse_mask_rejected',
        column_name = 'raw', 'skyhouse_mask_bytes',
        'skyhouse_mask_cell'
    )
