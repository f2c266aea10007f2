CREATE TABLE IF NOT EXISTS setting_indexed_tags
(
    key        String
        COMMENT 'Key of a span tag, in its exact letter case',
    enabled    Bool DEFAULT true
        COMMENT 'false takes the key off the list',
    updated_at DateTime64(6) DEFAULT now64(6)
        COMMENT 'The latest row of a key counts',
    CONSTRAINT key_is_not_empty_or_padded CHECK key != '' AND key = trimBoth(key),
    CONSTRAINT key_is_no_pattern_or_pair CHECK NOT multiSearchAny(key, ['*', '%', '='])
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY key
COMMENT 'The tags that dwd_trace_tag holds'
