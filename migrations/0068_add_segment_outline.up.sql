-- A mask or an erasure changes content_hash, and a digest of the text before that would let a short secret be guessed.
ALTER TABLE ods_trace_segment
    ADD COLUMN IF NOT EXISTS outline_hash UInt64 MATERIALIZED cityHash64(
        simpleJSONExtractRaw(payload, 'traceId'), simpleJSONExtractRaw(payload, 'traceSegmentId'),
        simpleJSONExtractInt(payload, 'spanId'), simpleJSONExtractInt(payload, 'startTime'), simpleJSONExtractInt(payload, 'endTime')
    )
        COMMENT 'Digest of the ids, and of the id and times of the first span. No mask changes it' CODEC(NONE),
    ADD COLUMN IF NOT EXISTS is_masked Bool MATERIALIZED multiSearchAny(payload, ['***', 'hashed'])
        COMMENT 'A mask or an erasure may have changed the payload'
