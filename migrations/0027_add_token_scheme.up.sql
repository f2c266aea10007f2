ALTER TABLE loader_attempts
    ADD COLUMN IF NOT EXISTS token_scheme LowCardinality(String)
        COMMENT 'How the tables stored tokens at the time, from loader_gate' AFTER layout
