ALTER TABLE loader_attempts DROP COLUMN IF EXISTS token_scheme
