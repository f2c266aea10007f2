ALTER TABLE dwd_trace_segment MODIFY SETTING enable_vertical_merge_algorithm = 0
