-- With the definer's rights. Its row policy shows a team the traces in which it has a part.
CREATE VIEW trace_teams
(
    trace_id       String              COMMENT 'Id of the trace. Filter on it',
    segment_counts Map(String, UInt64) COMMENT 'Its segments by team. The empty team has the services that the catalogue lacks'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT trace_id, sumMap(map(skyhouse_team('service_teams', app_code, service_name), toUInt64(1))) AS segment_counts
FROM dwd_trace_segment
GROUP BY trace_id
COMMENT 'Which teams took part in each trace'
