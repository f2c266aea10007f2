-- The pattern of a block comment that may hold others, three deep. Its opening is a group.
CREATE FUNCTION skyhouse_nested_comment AS () ->
    $re$(/\*)(?:/\*(?:/\*.*?\*/|.)*?\*/|.)*?(?:\*/|$)$re$
