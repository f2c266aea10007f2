-- Whether a regular expression is just words parted by |.
CREATE FUNCTION skyhouse_is_words AS (candidate) ->
    match(candidate, $re$^(?:\(\?i\))?[\w =|"@:.-]*$$re$)
