-- The tables in which records land, one for each type of message.
CREATE FUNCTION skyhouse_landing_tables AS () ->
    ['ods_trace_segment', 'ods_log', 'ods_jvm_metric', 'ods_meter']
