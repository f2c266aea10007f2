DROP TABLE IF EXISTS dws_trace_hour_state
