-- One expression for several. For none, one that never matches.
CREATE FUNCTION skyhouse_any_of AS (expressions) ->
    concat('(?:(?:', if(empty(expressions), $re$\z.$re$, arrayStringConcat(expressions, ')|(?:')), '))')
