-- Older rows have no stored digest, and every insert would work theirs out again.
INSERT INTO setting_pipeline (name, value, description, updated_at)
SELECT name, value, description, toDateTime64(0, 6)
FROM values(
    'name String, value UInt32, description String',
    ('set_aside_duplicates', 1, 'Count a segment that is sent twice only once'),
    ('duplicates_since', toUInt32(now()), 'Only segments that were loaded since this epoch second are known as duplicates')
)
