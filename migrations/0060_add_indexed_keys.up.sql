-- With it, the tag detail is checked without parsing any span.
ALTER TABLE dwd_trace_segment
    ADD COLUMN IF NOT EXISTS indexed_keys Array(LowCardinality(String)) DEFAULT []
        COMMENT 'The keys under which the segment has rows in dwd_trace_tag'
