-- With the definer's rights. Its row policy shows a team the traces in which it has a part.
CREATE VIEW trace_teams
(
    trace_id       String              COMMENT 'Id of the trace. Filter on it',
    segment_counts Map(String, UInt64) COMMENT 'Its segments by team. The empty team has the services that the catalogue lacks'
)
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH dictGetOrDefault(
    'service_teams', 'team', sipHash64(toString(app_code), toString(service_name)), dictGet('service_teams', 'team', sipHash64(toString(app_code), ''))
) AS _team
SELECT trace_id, sumMap(map(CAST(_team AS String), toUInt64(1))) AS segment_counts
FROM dwd_trace_segment
GROUP BY trace_id
COMMENT 'Which teams took part in each trace'
