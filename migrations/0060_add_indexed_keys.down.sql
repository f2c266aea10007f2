ALTER TABLE dwd_trace_segment DROP COLUMN IF EXISTS indexed_keys
