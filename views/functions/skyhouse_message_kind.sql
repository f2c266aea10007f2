-- Makes one text of messages that differ only in quoted values, or in words with a digit, such as ids and durations.
CREATE FUNCTION skyhouse_message_kind AS (message) ->
    replaceRegexpAll(leftUTF8(extract(message, $re$\S[^\r\n]*$re$), 300), $re$\B'[^']*'|[\w.+-]+@[\w.-]+|[\w-]*\d[\w-]*$re$, '#')
