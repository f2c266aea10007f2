-- The tags of a span, in JSON with bare quotes, less the values of its statement and its parameters.
-- SQL loses its strings and its numbers of four digits or more. A command of Redis keeps its key, unless it is a login.
CREATE FUNCTION skyhouse_without_values AS (span_tags) ->
    replaceRegexpAll(
        multiIf(
            match(span_tags, $re$(?i)"key":"(?:db\.statement|cache\.cmd|cache\.args)","value":" *(?:auth|hello)\b$re$),
            replaceRegexpAll(span_tags, $re$("key":"(?:(?:db\.statement|cache\.args)","value":" *\w+\W|cache\.key","value":"))[^",][^"]*$re$, '\\1***'),
            match(span_tags, $re$(?i)"key":"(?:db|cache)\.type","value":"redis"$re$),
            replaceRegexpAll(span_tags, $re$("key":"(?:db\.statement|cache\.args)","value":"\w+ [^ "]+ )[^"]+$re$, '\\1***'),
            arrayMap(
                statement -> replaceOne(span_tags, concat('.statement","value":"', statement), concat('.statement","value":"', replaceRegexpAll(
                    replaceRegexpAll(statement, skyhouse_string_pattern(), '\'***\''), $re$([(,=] ?)\d{4,}\b$re$, '\\1\'***\''
                ))),
                [extract(span_tags, $re$"key":"db\.statement","value":"([^"]*)$re$)]
            )[1]
        ),
        $re$("key":"db\.(?:\w+\.)?(?:parameters|params|bind_vars)","value":")[^"]+$re$, '\\1***'
    )
