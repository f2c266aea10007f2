-- Whether a text opens as SQL does. MongoDB's "insert {...}" and Elasticsearch's "update {[index]..." do not.
CREATE FUNCTION skyhouse_is_sql AS (statement) ->
    match(
        statement,
        concat(
            $re$(?i)^[\s(;]*(?:--|#|/\*|\{\s*(?:\?|call\b)|(?:insert|update|delete|create|drop)\s+(?:[^[:ascii:]]|[a-z_"`/#@-]|\[[^\]]*\][\s.(])$re$,
            $re$|(?:select|with|merge|replace|upsert|call|exec|execute|begin|start|commit|rollback|savepoint|release|alter|truncate$re$,
            $re$|grant|revoke|set|use|show|describe|desc|explain|analyze|declare|pragma|lock|unlock|copy|load|values|if|match|unwind)(?:[\s;*]|$))$re$
        )
    )
