-- While no tag is listed, the filter is a constant and no segment is looked at.
CREATE MATERIALIZED VIEW tagged_segments_mv TO tagged_segments
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH (SELECT groupArray((listed.key, listed.max_values)) FROM dimensions AS listed WHERE enabled) AS _dimensions
SELECT
    time, service, app_code, environment, data_center, service_name, is_error, latency, segment_kind, loaded_at,
    dimension.1 AS key, dimension.2 AS max_values, leftUTF8(skyhouse_parsed_tag(parsed, key), 256) AS tag_value
FROM
(
    SELECT
        toStartOfMinute(start_time) AS time, service, app_code, environment, data_center, service_name, is_error, latency, segment_kind, loaded_at,
        JSONExtract(spans, 'Array(Tuple(spanId Int32, parentSpanId Int32, tags Array(Tuple(key String, value String))))') AS parsed
    FROM dwd_trace_segment
    WHERE notEmpty(_dimensions) AND NOT is_excluded
)
ARRAY JOIN _dimensions AS dimension
WHERE tag_value != ''
COMMENT 'Internal. Finds the values of the tags that setting_dimensions lists'
