-- A statement with ? for its values, without comments, on one line, in at most 2,048 characters.
-- Only the first 65,536 are read. The built-in normalizeQuery knows ClickHouse's dialect alone:
-- it masks order_2024, stops at a Chinese name and keeps MySQL's "strings".
CREATE FUNCTION skyhouse_normalize_sql AS (statement, db_type) ->
    leftUTF8(
        skyhouse_collapse_lists(
            skyhouse_hide_bare_values(
                -- Without their values statements repeat, so the other steps run once for each form.
                skyhouse_resolve_marks(toLowCardinality(skyhouse_mark_statement(leftUTF8(statement, 65536), lower(db_type))))
            )
        ),
        2048
    )
