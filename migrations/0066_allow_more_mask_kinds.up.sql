ALTER TABLE setting_mask_rules
    DROP CONSTRAINT IF EXISTS kind_is_tag_or_text,
    DROP CONSTRAINT IF EXISTS kind_is_known,
    ADD CONSTRAINT kind_is_known CHECK kind IN ('text', 'spare') OR (kind IN ('tag', 'name', 'statement') AND concat(preceded_by, followed_by) = ''),
    COMMENT COLUMN kind 'tag masks the whole value of each tag whose key matches. text masks the matches in any text. name adds to what {name} stands for in other rules, and spare is text that those rules leave alone. statement takes the values and parameters of each statement or command that matches'
