ALTER TABLE loader_attempts
    COMMENT COLUMN mark 'short: the tables lack records that must be read again. refilled: they were. gap: their source no longer has them. vacant: these offsets have nothing to load. too_dear: the insert ran out of memory or time. withheld: its only record cannot land, and is sent without its content'
