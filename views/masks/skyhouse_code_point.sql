-- The number that Unicode gives a character.
CREATE FUNCTION skyhouse_code_point AS (letter) ->
    arrayFold(
        (number, byte) -> toUInt32(number * 64 + byte % 64),
        arrayPopFront(skyhouse_bytes(letter)),
        toUInt32(skyhouse_bytes(letter)[1] % [128, 32, 16, 8][length(letter)])
    )
