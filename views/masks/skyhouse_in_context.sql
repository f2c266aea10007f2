-- One expression for a secret and what stands around it.
CREATE FUNCTION skyhouse_in_context AS (ahead, middle, behind) ->
    concat('(?:', ahead, ')(?:', middle, ')(?:', behind, ')')
