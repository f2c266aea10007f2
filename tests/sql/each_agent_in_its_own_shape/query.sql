-- The namespace and the cluster that an agent appends stay in the name, as they do in SkyWalking.
SELECT segment_id, service_name, db_instance, db_type, sql_statement, is_slow, error_msg FROM dwd_trace_sql ORDER BY segment_id, span_id;

SELECT sql_statement, sum(request_count) AS calls FROM dws_trace_sql_min WHERE sql_statement LIKE '%JDBC%' GROUP BY ALL ORDER BY ALL;

SELECT kind, sum(request_count) AS calls FROM dws_trace_call_min WHERE source = 'edge' GROUP BY kind;
