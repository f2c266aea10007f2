-- A merge of one column after the other takes about half the memory, for a little more CPU.
ALTER TABLE dwd_trace_segment RESET SETTING enable_vertical_merge_algorithm
