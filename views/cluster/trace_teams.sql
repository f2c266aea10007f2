-- With a <secret> in the cluster, shards apply the row policies of the reader, not of a view's definer.
-- So each shard reads its own view of this name.
CREATE TABLE trace_teams
(
    trace_id       String              COMMENT 'Id of the trace. Filter on it',
    segment_counts Map(String, UInt64) COMMENT 'Its segments by team. The empty team has the services that the catalogue lacks'
)
ENGINE = Distributed('{cluster}', '{local}', 'trace_teams')
COMMENT 'Which teams took part in each trace'
