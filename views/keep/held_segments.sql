-- Views that find traces read this. Views that count requests read the detail or a rollup.
CREATE VIEW held_segments AS
SELECT * FROM skyhouse_held_in_detail()
UNION ALL
SELECT * FROM skyhouse_held_as_kept()
COMMENT 'Internal. Each segment that the detail or the kept traces hold, once'
