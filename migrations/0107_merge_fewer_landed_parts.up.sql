-- A merge holds 20 MB of payloads for each of its parts.
ALTER TABLE ods_trace_segment MODIFY SETTING max_parts_to_merge_at_once = 16
