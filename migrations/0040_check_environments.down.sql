ALTER TABLE setting_environments
    DROP CONSTRAINT IF EXISTS name_is_a_word_without_underscore
