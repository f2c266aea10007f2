ALTER TABLE loader_attempts
    COMMENT COLUMN mark 'short: the tables lack records that must be read again. refilled: they were. gap: their source no longer has them'
