ALTER TABLE ods_trace_segment
    DROP INDEX IF EXISTS by_content_second,
    DROP COLUMN IF EXISTS content_hash,
    DROP COLUMN IF EXISTS content_second
