-- Whether skyhouse_mask_json sees every string of a text: it is compact JSON, with no list of bare strings.
CREATE FUNCTION skyhouse_is_our_json AS (candidate) ->
    match(candidate, $re$^\[?\{"\w+":$re$) AND NOT match(candidate, $re$[:,]\["|[{,]"\w+"(?:\s+:|:\s)$re$) AND isValidJSON(candidate)
