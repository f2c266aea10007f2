-- With a <secret> in the cluster, shards check the grants of the reader, not of a view's definer.
-- So each shard reads its own view of this name, which needs no grant on the tables.
CREATE TABLE span_calls
(
    segment_start DateTime64(3) COMMENT 'Start of the segment',
    loaded_at     DateTime64(3) COMMENT 'When its batch was formed',
    time          DateTime      COMMENT 'Minute in which the span counts',
    calls         UInt64        COMMENT 'Calls that the span adds to that minute'
)
ENGINE = Distributed('{cluster}', '{local}', 'span_calls')
COMMENT 'The calls that each stored span counts for'
