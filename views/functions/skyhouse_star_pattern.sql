-- The regular expression for a whole name in which * stands for any text.
CREATE FUNCTION skyhouse_star_pattern AS (starred) ->
    concat('(?s)^', replaceAll(regexpQuoteMeta(starred), '\\*', '.*'), '\\z')
