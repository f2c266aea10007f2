-- A part after a / that is an id becomes {id}. cases/endpoints.jsonl has more kinds.
SELECT endpoint_name, endpoint_group FROM dwd_trace_segment ORDER BY segment_id;

SELECT endpoint_name, request_count FROM dws_trace_endpoint_min WHERE endpoint_name LIKE 'GET:%';
