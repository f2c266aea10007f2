-- These rows are dated a second after the first shipped ones. So they replace those, and any row of yours replaces them.
-- RE2 cannot look ahead, and what one rule has matched is not searched again. So no rule may match into the next name.
INSERT INTO setting_mask_rules (name, kind, preceded_by, pattern, followed_by, hint, enabled, updated_at)
WITH
    -- A name may go on, as in password_confirmation or secretKeyBase, but not as in secretary.
    $re${name}(?:(?:[-_\d]|[A-Z][a-z])[\w-]*)?$re$ AS _name,
    -- Where no rule can spare the others, only these endings count.
    $re${name}(?i:[-_.]?(?:confirm\w*|repeat|again|new|old|hash|digest|md5|sha\d*|salt|enc\w*|plain|text|str|string|value|key|base|\d+))*$re$ AS _exact_name,
    -- The end of a quoted name, and then a sign or the field that holds its value.
    concat(_name, $re$(?:\\*["'`]|\])?(?:[ \t]*(?:=>|:=|==|[:=：为是])|[,:]?\s*\{?\s*\\*"?value\\*"?\s*[:=])[ \t]*$re$) AS _label,
    concat(
        '(?:', _label, $re$|(?i:\bidentified\s+(?:(?:with|via)\s+\S+\s+)?(?:by|as|using)\s+(?:(?:password|values)\s+)?$re$,
        $re$|\bpassword\s*\(\s*|\b(?:with|encrypted|login|(?:create|alter)\s+(?:user|role)\s+\S+)\s+password\s+|\bset\s+password\s+for\s+\S+\s*=\s*$re$,
        $re$|"(?:pass|auth)"\s*:\s*))$re$
    ) AS _before_quote,
    -- A value without quotes ends at white space or Chinese text. Punctuation ends it too, unless more follows that is no name.
    $re$\s,;)}\]&|?"'<\\\x{3000}-\x{9fff}\x{ff00}-\x{ffef}$re$ AS _stops,
    concat('(?:[^', _stops, $re$]|\\[^nrt"'\s\\])$re$) AS _letter,
    concat('[^', _stops, '({[=:>]*') AS _no_name,
    concat($re$(?:\{\w+\}|\?|[^$re$, _stops, '({[=])', _letter, $re$*(?:(?:[,;)}\]&|?]+|["'<])$re$, _no_name, '\\w', _no_name, ')*') AS _bare,
    concat('[', _stops, ']|$') AS _end,
    $re$\?\d*|\$\d+|[$#]\{[^}\s]*\}|\{\d*\}|%(?:\(\w+\))?[sdv]|\*+$re$ AS _placeholder,
    '%(?:[013-9A-Fa-f][0-9A-Fa-f]|2[013-57-9A-Fa-f])' AS _encoded_letter,
    -- A DBA who has switched all masks of credentials off gets no new one.
    assumeNotNull((SELECT countIf(enabled AND startsWith(name, 'credential_')) > 0 FROM setting_mask_rules FINAL)) AS _is_wanted
SELECT rule.1, rule.2, rule.3, rule.4, rule.5, rule.6, _is_wanted OR rule.2 IN ('name', 'spare'), toDateTime64(1, 6)
FROM (SELECT arrayJoin([
    (
        'credential_names', 'name', '',
        concat(
            'passw(?:or)?d(?:hash|s)?|pass[-_]?(?:phrase|code)|pwd|secret(?:[.]?key)?|token|jwt|credentials?|authorization|cookies?|session[-_]?id',
            $re$|(?:api|app|access|account|private|signing|encryption|subscription)[-_.]?keys?|密[码碼钥]|秘钥|私钥|口令|令牌|验证码|\\u5bc6\\u7801$re$
        ),
        '',
        concat(
            '(?i)passw|phrase|passcode|pass.code|pwd|secret|token|jwt|credential|authorization|cookie|sessionid|session.id',
            '|(api|app|access|account|private|signing|encryption|subscription).?key|密码|密碼|钥|口令|令牌|验证码|u5bc6'
        )
    ),
    ('credential_tag', 'tag', '', concat(_exact_name, '$'), '', '{name}'),
    (
        'credential_statement', 'statement', '', concat(_exact_name, $re$\b|(?i:\bidentified\s|requirepass|masterauth|^\s*(?:auth|hello)\b)$re$), '',
        '(?i)identified|requirepass|masterauth|"(auth|hello)( |"|:)'
    ),

    -- The notations.
    ('credential_double_quoted', 'text', concat(_before_quote, '"'), $re$(?:[^"\\]|\\.)+$re$, '', '(?i)identified|"(pass|auth).":'),
    ('credential_single_quoted', 'text', concat(_before_quote, '\''), $re$(?:[^'\\]|\\.)(?:[^'\\]|\\.|'')*$re$, '', '(?i)identified'),
    ('credential_in_a_call', 'text', concat(_label, $re$(?:\w+\(|[bBuUeEnN])["']$re$), $re$(?:[^'"\\]|\\.)+$re$, '', '{name}'),
    ('credential_in_a_string', 'text', concat(_label, $re$\\"$re$), $re$(?:[^"\\]|\\[^"\\]|\\\\(?:\\["\\]|[^"\\]))+$re$, '', '{name}'),
    ('credential_in_a_string_twice', 'text', concat(_label, $re$\\{3,}"$re$), $re$(?:[^"\\]|\\+[^"\\]|\\{7}")+$re$, '', '{name}'),
    ('credential_array', 'text', concat(_label, $re$\[\s*\\*["']$re$), $re$[^\]]*[^\]"'\\\s]$re$, '', '{name}'),
    ('credential_bracketed', 'text', concat(_label, '(?:rejected value )?\\['), $re$[^\]\r\n{"'\\](?:[^\]\r\n]|\]+[^\s,;&)}\]"'\\])*$re$, '', '{name}'),
    ('credential_in_xml', 'text', concat(_name, $re$["']?(?:\s+[\w:]+="[^"]*")*>\s*$re$), $re$<!\[CDATA\[(?s:.*?)\]\]>|[^<\s][^<]*$re$, '</', '{name}'),
    ('credential_encoded', 'text', concat(_name, '(?:%22|%5[Dd])?%3[ADad](?:%22|%20|\\+)*'), concat('(?:[\\w.~*!$@/-]|\\+|', _encoded_letter, ')+'), '', '{name}'),
    ('credential_double_encoded', 'text', concat(_name, '%253[Dd]'), concat('(?:[\\w.~*!-]|%25', substring(_encoded_letter, 2), ')+'), '', '{name}'),
    (
        'credential_cookie', 'text', $re$(?i:cookies?)[ \t]*[:=][ \t]*$re$,
        $re$[\w.-]+=(?:"[^"\s]*"|[^\s;,"'\\\]}])*(?:; ?[\w.%$-]+=(?:"[^"\s]*"|[^\s;,"'\\\]}])*)*$re$, '', '(?i)cookie'
    ),
    (
        'credential_header', 'text', $re$(?i:(?:authorization|token)[ \t]*[:=][ \t]*(?:basic|bearer|negotiate|ntlm|token|jwt|api-?key|oauth)) +$re$,
        $re$[\w.~+/:-]{4,}=*$re$, _end, '{name}'
    ),
    (
        -- Any other first word may be a scheme or the secret itself, so both go.
        'credential_header_of_any_scheme', 'text', $re$(?i:authorization)[ \t]*[:=][ \t]*$re$,
        $re$[A-Za-z-]+ +(?:[\w.~+/-]*[\d:][\w.~+/:-]{5,}=*|[\w.~+/-]{16,}=*|\w+="[^"]*"(?:, ?\w+=(?:"[^"]*"|\w+))*)$re$, _end, '{name}'
    ),
    ('credential_parameter', 'text', concat(_name, $re$(?:(?:\\*["'`]|\])?(?:[ \t]*(?:=>|:=|[:：为是])|[ \t]+=)[ \t]*|\]?=)$re$), _bare, _end, '{name}'),
    -- After a colon, Chinese text is a sentence.
    ('credential_parameter_in_chinese', 'text', concat(_name, '='), $re$[(\x{3400}-\x{9fff}][^\s,;&)}\]"'\\\x{3000}-\x{303f}\x{ff00}-\x{ffef}]*$re$, '', '{name}'),
    -- With a name after the space, this one is empty.
    ('credential_parameter_spaced', 'text', concat('(?:', _name, '=|--[\\w-]*{name}) +'), concat('[^', _stops, '({[=-][^', _stops, '=]*=*'), _end, '{name}'),
    (
        'credential_in_connection_string', 'text', $re$;\s*(?:Password|Pwd|PWD)\s*=\s*$re$,
        $re$\{[^}]*\}|[^\s;"'=$?%@{][^;=,\r\n]*$re$, ';|$', '(?i)password|pwd'
    ),
    (
        'credential_in_query', 'text', $re$(?i:(?:^|[?&;#,{(\s]|(?:db|mysql|redis|smtp|user)_)(?:sign?|auth|pass)|signature)=$re$,
        $re$[^\s&;,)"'<\\]{6,}$re$, '', '(?i)(sig|sign|signature|auth|pass)='
    ),
    (
        -- A statement in an error or a log. One that a span has as a tag has lost its values already.
        'credential_in_insert', 'text', concat($re$(?i:\b(?:insert|replace)\b)[^(;]*\([^()]*$re$, _exact_name, $re$\b[^()]*\)\s*(?i:values?)\s*\([^'";)]*["']$re$),
        $re$[^*](?:[^'"]|["'][^)]|["']\)\s*,\s*\()*?$re$, $re$["'][^'"()]*\)(?:[^,]|$)$re$, '{name}'
    ),
    (
        'credential_unquoted_ddl', 'text', $re$(?i:\b(?:(?:create|alter)\s+(?:user|role)|grant)\s[^;\n]*?\bidentified\s+by\s+)$re$,
        $re$[^\s;'"?%:$][^\s;'"]*$re$, $re$\s*(?:;|$)|\s+[^'"\s]$re$, '(?i)identified'
    ),
    ('credential_of_redis', 'text', $re$(?i:\b(?:hello [23] auth \S+|requirepass|masterauth) )$re$, $re$[^\s"]+$re$, '', '(?i)hello . auth|requirepass|masterauth'),

    -- The shapes.
    ('credential_token', 'text', $re$\b[Bb]earer\s+$re$, $re$(?:[\w.~+/-]{16,}|[\w.~+/-]*\d[\w.~+/-]{5,}|[\w.~+/-]{5,}\d[\w.~+/-]*)=*$re$, $re$[^\w=]|$$re$, '(?i)bearer'),
    ('credential_jwt', 'text', '', $re$eyJ[\w-]{8,}(?:\.[\w-]*)+\.[\w-]+$re$, '', 'eyJ'),
    ('credential_pem', 'text', $re$PRIVATE KEY(?: BLOCK)?-----(?:\s|\\+[nr])*$re$, $re$[\w+/](?:[\w+/=\s\\:,]|-\w)*?$re$, $re$(?:\s|\\+[nr])*-----END$re$, 'PRIVATE KEY'),
    ('credential_pem_cut', 'text', $re$PRIVATE KEY(?: BLOCK)?-----(?:\s|\\+[nr])*$re$, $re$[\w+/]{12,}(?:(?:\r?\n|\\+n)[\w+/=]{12,})*$re$, '', 'PRIVATE KEY'),
    (
        'credential_of_a_provider', 'text', $re$\b|%[0-9A-F]{2}|\\[nt]$re$,
        concat(
            $re$(?:AKIA|ASIA)[A-Z\d]{16}\b|(?:LTAI|AKID)[A-Za-z\d]{12,}|(?:gh[pousr]|github_pat|npm|hf|[sr]k_live|[sr]k_test|whsec)_\w{20,}$re$,
            $re$|(?:AIza|glpat-|xox[abprs]-|sk-ant-|sk-proj-|ya29\.|SG\.[\w-]+\.)[\w-]{20,}|sk-[A-Za-z\d]{20,}$re$
        ),
        '', $re$AKIA|ASIA|LTAI|AKID|gh(p|o|u|s|r)_|github_pat_|npm_|hf_|k_live_|k_test_|whsec_|AIza|glpat-|xox.-|ya29|\bSG\.|(\b|n|t|0|D)sk-$re$
    ),

    -- What only looks like a credential.
    (
        'credential_spare_names', 'spare', '',
        concat(
            _name, $re$(?:[-_](?i:id|at|date|age|ms|in)|Id|At|Date|[-_]?(?i:count|length|len|size|type|ttl|time|timeout|expir[a-z]*|policy|strength|exception|error$re$,
            '|service|svc|server|filter|provider|manager|handler|store|cache|factory|util|controller|interceptor|resolver|validator|encoder|repository|impl',
            '|helper|job|task|url|uri|endpoint|path|file|name|enabled|required|valid|status|usage|used|limit|bucket|version|method|algorithm|attempt|changed|failed)s?)'
        ),
        $re$[^\w-]|$$re$, '{name}'
    ),
    (
        'credential_spare_values', 'spare', _label,
        concat(
            _placeholder, $re$|:+[A-Za-z_]+|:\d+|@[a-z_]+|@[pP]\d+|@[A-Za-z_]*(?i:password|token|hash)|\\*["'](?:$re$, _placeholder, $re$)\\*["']|\[(?i:protected|filtered|redacted|null)\]$re$,
            '|(?i:null|nil|none|undefined|true|false|yes|no|not|empty|default|expired|invalid|missing|required|declined|denied|failed|must|should|cannot|too|wrong|incorrect|the|ok)\\.?',
            $re$|(?:java|javax|jakarta|com|org|io|cn)(?:\.[a-z]\w*)+\.[A-Z][\w$]*(?:@[\da-f]+)?:?|[A-Z]\w*(?:Exception|Error):?$re$
        ),
        $re$[\s,;)}\]&"'\x{3000}-\x{303f}\x{ff00}-\x{ffef}]|$$re$, '{name}'
    ),
    (
        'credential_spare_calls', 'spare', _label,
        $re$(?:[A-Z][A-Za-z]*)?(?:Token|Credential|Secret|Cookie|Key)s?[({]|(?i:md5|sha\d*|\w*crypt|\w*hash|concat|coalesce|ifnull|values|password|uuid|any)\($re$,
        $re$[^'"]|\b$re$, '{name}'
    ),
    (
        'credential_spare_code', 'spare', '',
        concat(
            $re$(?i:\b(?:on|and|or|where|set))\s+[\w.`"]*$re$, _name, $re$[`"]?\s*=\s*[`"]?\w+[`"]?\.[`"]?[A-Za-z_]+\b$re$,
            $re$|(?:[a-z]\w*\.){2,}(?:[A-Z]\w*)?{name}(?:[A-Z]\w*) *: |//[\w.-]*{name}[\w-]*:\d+/|(?:{name}-[a-z-]+|^[a-z-]+-{name}):\d{2,5}(?:/|$)$re$,
            $re$|/[\w-]*{name}(?:\\?["']?: |:[a-z]+$)$re$
        ),
        '', '{name}'
    ),
    (
        -- A password may be a plain word, and these never are.
        'credential_spare_sentences', 'spare', $re$(?i:token|jwt|credentials?|authorization|cookies?): $re$, $re$[A-Za-z][a-z]{0,11} [a-z]{1,12}$re$, $re$[\s,.]|$$re$, '{name}'
    )
]) AS rule)
