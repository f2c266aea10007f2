DROP TABLE IF EXISTS dwd_trace_tag
