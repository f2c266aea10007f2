ALTER TABLE loader_attempts
    DROP COLUMN IF EXISTS leader_epochs,
    DROP COLUMN IF EXISTS error,
    DROP COLUMN IF EXISTS mark,
    DROP COLUMN IF EXISTS set_aside,
    DROP COLUMN IF EXISTS missed_tables
