-- After a power loss the ledger must know every batch that a table may have. Rows that the other
-- tables lose are then found missing and loaded again, so those need not wait for the disk.
ALTER TABLE loader_attempts MODIFY SETTING fsync_after_insert = 1, fsync_part_directory = 1
