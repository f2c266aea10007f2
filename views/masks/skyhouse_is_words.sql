-- Whether a regular expression is just words, with choices among them and no class of characters.
CREATE FUNCTION skyhouse_is_words AS (candidate) ->
    match(candidate, $re$^(?:\(\?i\))?(?:[\w =|"@:.()\x{80}-\x{ffff}-]|\\[b.]|\.\?)*$$re$)
