-- Takes the values and parameters of each statement or command that a statement rule matches, its strings aside.
-- It is given JSON with bare quotes, and splits it where the tags of a span begin.
CREATE FUNCTION skyhouse_mask_statements AS (bare_json, masks) ->
    arrayStringConcat(arrayMap(
        tags -> if(
            arrayExists(
                said -> match(replaceRegexpAll(said, skyhouse_string_pattern(), ''), tupleElement(masks, 12)),
                extractAll(tags, $re$"key":"(?:db\.statement|cache\.cmd|cache\.args)","value":"([^"]+)$re$)
            ),
            skyhouse_without_values(tags),
            tags
        ),
        splitByString('"tags":[', bare_json)
    ), '"tags":[')
