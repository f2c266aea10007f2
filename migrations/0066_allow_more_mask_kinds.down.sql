ALTER TABLE setting_mask_rules
    DROP CONSTRAINT IF EXISTS kind_is_known,
    DROP CONSTRAINT IF EXISTS kind_is_tag_or_text,
    ADD CONSTRAINT kind_is_tag_or_text CHECK kind = 'text' OR (kind = 'tag' AND concat(preceded_by, followed_by) = ''),
    COMMENT COLUMN kind 'tag masks the whole value of each tag whose key matches. text masks the matches in any text'
