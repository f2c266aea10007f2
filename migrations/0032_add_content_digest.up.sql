-- Copies of a segment have the same times, so the index confines the search for them to a few granules.
ALTER TABLE ods_trace_segment
    ADD COLUMN IF NOT EXISTS content_hash UInt64 MATERIALIZED cityHash64(payload)
        COMMENT 'Digest of the payload, by which a segment that is sent twice is known' CODEC(NONE),
    ADD COLUMN IF NOT EXISTS content_second UInt32 MATERIALIZED toUInt32(intDiv(simpleJSONExtractInt(payload, 'startTime'), 1000))
        COMMENT 'Start of the first span in the payload, in epoch seconds',
    ADD INDEX IF NOT EXISTS by_content_second content_second TYPE minmax GRANULARITY 1
