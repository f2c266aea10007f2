-- An environment ends at the first _ of a site, so no other name could ever match.
ALTER TABLE setting_environments
    ADD CONSTRAINT IF NOT EXISTS name_is_a_word_without_underscore
        CHECK NOT enabled OR match(name, '^[^_:\\s]+$')
