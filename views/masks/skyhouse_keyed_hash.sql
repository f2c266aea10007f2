-- Letters only, so that no rule for numbers matches it. A hash stays as it is, since skyhouse retry masks a record again.
CREATE FUNCTION skyhouse_keyed_hash AS (secret, secret_key) ->
    if(
        match(secret, '^hashed[g-v]{16}$'),
        secret,
        concat('hashed', translate(hex(reinterpretAsFixedString(sipHash64Keyed((sipHash64(secret_key), cityHash64(secret_key)), secret))), '0123456789ABCDEF', 'ghijklmnopqrstuv'))
    )
