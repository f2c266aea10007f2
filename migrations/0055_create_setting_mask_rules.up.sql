-- Shipped rows are dated 1970, so that any row of yours replaces them. Where two rules match at one place, the first by name wins.
CREATE TABLE IF NOT EXISTS setting_mask_rules
(
    kind        LowCardinality(String)
        COMMENT 'tag masks the whole value of each tag whose key matches. text masks the matches in any text',
    pattern     String
        COMMENT 'RE2 expression, searched for in the key or the text',
    name        String DEFAULT concat(kind, ' ', pattern)
        COMMENT 'Name of the rule',
    preceded_by String DEFAULT ''
        COMMENT 'For text: an expression that must match just before, and stays',
    followed_by String DEFAULT ''
        COMMENT 'For text: an expression that must match just after, and stays',
    hash_key    String DEFAULT ''
        COMMENT 'If set, a value becomes its hash under this secret key, in place of ***',
    hint        String DEFAULT ''
        COMMENT 'An expression that the JSON of every record with a match contains. Other records are passed over, which is faster',
    enabled     Bool DEFAULT true
        COMMENT 'false switches the rule off',
    updated_at  DateTime64(6) DEFAULT now64(6)
        COMMENT 'The latest row of a name counts',
    CONSTRAINT kind_is_tag_or_text CHECK kind = 'text' OR (kind = 'tag' AND concat(preceded_by, followed_by) = ''),
    CONSTRAINT rule_is_at_most_2000_bytes CHECK length(concat(preceded_by, pattern, followed_by, hint)) <= 2000,
    -- Each must compile alone, and beside others. A rule that does not would stop all loading.
    CONSTRAINT patterns_are_valid CHECK arrayAll(
        part -> match(part, concat('(?:', part, ')|(?:', part, ')|')) >= match(part, concat('.|', part)),
        [preceded_by, pattern, followed_by, hint]
    ),
    CONSTRAINT pattern_does_not_match_everything CHECK NOT match(left(pattern, 0), pattern) AND NOT arrayAll(
        sample -> match(materialize(sample), concat('(?:', preceded_by, ')(?:', pattern, ')(?:', followed_by, ')')),
        ['GET:/orders', 'select 1', 'http.method', 'Mysql', '200']
    ),
    -- In a string of SQL, a single \b is a backspace.
    CONSTRAINT backslashes_are_doubled CHECK NOT match(concat(preceded_by, pattern, followed_by, hint), $re$[\x00-\x08]$re$),
    CONSTRAINT hash_key_has_at_least_16_bytes CHECK hash_key = '' OR length(hash_key) >= 16
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY name
AS (
    WITH
        'authorization|cookies?|passw(?:or)?d|passphrase|secret|token|api[-_.]?key|(?:access|private|secret)[-_.]?key|credentials?' AS _names,
        '(?i)authorization|cookie|passw|passphrase|secret|token|apikey|api.key|accesskey|access.key|privatekey|private.key|credential|pwd' AS _names_hint,
        -- What stands before a quoted value in JSON, in SQL and in DDL.
        concat(
            '(?i)(?:(?:', _names, $re$|\bpwd)\\?["'`]?\s*(?::|=>?)\s*\[?|\bidentified\s+(?:(?:with|via)\s+\S+\s+)?(?:by|as|using)\s+(?:(?:password|values)\s+)?$re$,
            $re$|\bpassword\s*\(\s*|\b(?:with|encrypted|login|(?:user|role)\s+\S+)\s+password\s+|\bset\s+password\s+for\s+\S+\s*=\s*)$re$
        ) AS _before_quote
    SELECT
        rule.2 AS kind, rule.4 AS pattern, rule.1 AS name, rule.3 AS preceded_by, rule.5 AS followed_by, '' AS hash_key, rule.6 AS hint,
        startsWith(name, 'credential_') AS enabled, toDateTime64(0, 6) AS updated_at
    FROM (SELECT arrayJoin([
        ('credential_tag', 'tag', '', concat('(?i)(?:', _names, '|(?:^|[._-])pwd)$'), '', _names_hint),
        ('credential_double_quoted', 'text', concat(_before_quote, $re$\\?"$re$), $re$(?:[^"\\]|\\.)+$re$, '', concat(_names_hint, '|identified')),
        ('credential_single_quoted', 'text', concat(_before_quote, '[en]?\''), $re$(?:[^'\\]|\\.)(?:[^'\\]|\\.|'')*$re$, '', concat(_names_hint, '|identified')),
        ('credential_unquoted_ddl', 'text', $re$(?i)\bidentified\s+by\s+$re$, $re$[^\s;'"?]+$re$, '', '(?i)identified'),
        (
            'credential_header', 'text',
            concat($re$(?im)(?:(?:authorization|cookie)\s*[:=]|^[ \t]*[\w.-]*(?:$re$, _names, $re$):)[ \t]*\[?$re$),
            $re$[^\s"'\\[?](?:[^\r\n]*[^\r\n\]])?$re$, '', _names_hint
        ),
        ('credential_in_connection_string', 'text', $re$(?i);\s*(?:password|pwd)\s*=\s*$re$, $re$\{[^}]*\}|[^\s;"'][^;\r\n]*$re$, '', '(?i)password|pwd'),
        (
            -- A placeholder of SQL is no value.
            'credential_parameter', 'text',
            concat($re$(?i)(?:passw(?:or)?d|\bpwd|secret|(?:^|[?&;#,{( ])(?:[\w-]*(?:$re$, _names, '|session_?id|signature)|sig|auth|pass))='),
            $re$\[[^\]\r\n]*\]|\{[^}]*\}|(?:[^\s&;"'?$\\]|\$\d*[^\s&;"',)\d])[^\s&;"']*$re$, '', concat(_names_hint, '|sessionid=|session_id=|signature=|sig=|auth=|pass=')
        ),
        (
            'credential_in_url', 'text', $re$://[^\s/:@"'[]*:$re$,
            $re$(?:[^\s/"'\d@][^\s"'@]*|\d[^\s/?#"'@]*)(?:@[^\s/?@"';,]*)*$re$, '@',
            $re$://[^ /:@"]*:(?:[^ "/0-9]|[0-9]+[^ "/?#0-9])$re$
        ),
        ('credential_in_oracle_url', 'text', $re$(?i)jdbc:oracle:\w+:[\w$#]+/$re$, $re$[^\s@]+$re$, '@', '(?i)jdbc:oracle'),
        ('credential_in_go_dsn', 'text', ':', $re$[^\s:]+$re$, $re$@(?:tcp|unix)\($re$, '@tcp|@unix'),
        ('credential_token', 'text', $re$\b[Bb]earer\s+$re$, $re$[\w.~+/=-]{8,}$re$, '', '(?i)bearer'),
        ('credential_of_redis', 'text', $re$^AUTH\s+$re$, '.+', '', '"AUTH'),
        ('email', 'text', '', $re$[\w.+-]+(?:@|%40)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}\b$re$, '', $re$(?:@|%40)[A-Za-z0-9.-]+\.[A-Za-z]{2}$re$),
        ('phone', 'text', '', $re$(?:\+|%2B)\d[\d ()-]{7,16}\d\b|\b1[3-9]\d{9}\b|(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b$re$, '', ''),
        ('card', 'text', '', $re$\b(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6\d{3}|3[457]\d\d)(?:[ -]?\d){11,15}\b$re$, '', ''),
        ('sql_parameters', 'tag', '', $re$^db\.(?:\w+\.)?(?:parameters|params|bind_vars)$$re$, '', 'param|bind_vars')
    ]) AS rule)
)
COMMENT 'What is masked before a record is first written'
