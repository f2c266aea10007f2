-- A string of SQL inside JSON with bare quotes. An agent may have cut it short.
CREATE FUNCTION skyhouse_string_pattern AS () ->
    $re$'(?:[^'\\]|''|\\u005c(?:\\u005c|')|\\.)*(?:'|$)$re$
