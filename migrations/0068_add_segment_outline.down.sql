ALTER TABLE ods_trace_segment
    DROP COLUMN IF EXISTS outline_hash,
    DROP COLUMN IF EXISTS is_masked
