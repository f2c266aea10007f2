-- The number of a row's first part tells which of two copies landed first. Without this, merges forget it.
ALTER TABLE ods_trace_segment MODIFY SETTING enable_block_number_column = 1
