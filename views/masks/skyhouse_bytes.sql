-- The bytes of a text, as numbers.
CREATE FUNCTION skyhouse_bytes AS (bytes_of) ->
    arrayMap(pair -> reinterpretAsUInt8(unhex(pair)), extractAll(hex(bytes_of), '..'))
