-- The detail of a record whose bytes are withheld. It keeps the size of one that is too large.
CREATE FUNCTION skyhouse_withheld AS (detail) ->
    concat(extract(detail, $re$^\d+ bytes, $re$), 'withheld, since a mask rule matches')
