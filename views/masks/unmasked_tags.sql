-- It shows no value. The shipped rules judge the values, whether or not they are switched on.
CREATE VIEW unmasked_tags AS
WITH
    assumeNotNull((SELECT mapFromArrays(groupArray(name), groupArray(pattern)) FROM setting_mask_rules FINAL)) AS _shipped,
    assumeNotNull((SELECT masks FROM current_masks)) AS _masks
SELECT
    tag.key AS key,
    multiIf(
        match(key, concat('(?:', _shipped['sql_parameters'], ')')), 'SQL parameters',
        match(key, '(?i)pass(?:w|$)|pwd|secret|token(?:[^s]|$)|auth(?:[^o]|oriz|$)|cookie|session|credential|signature|(?:api|private|access).?key'), 'a secret, by its key',
        match(key, '(?i)e-?mail|phone|mobile|ssn|iban|card|passport|birth|(?:user|first|last|full|real).?name|(?:home|street|postal).?address'), 'personal data, by its key',
        match(tag.value, $re$\beyJ[\w-]{8,}\.|-----BEGIN |\bAKIA[0-9A-Z]{16}|\b(?:gh[pos]|sk|xox[abp])[-_][\w-]{16}$re$), 'a token',
        match(tag.value, _shipped['email']), 'an e-mail address',
        match(tag.value, _shipped['card']), 'a card number',
        match(tag.value, _shipped['phone']), 'a phone number',
        ''
    ) AS looks_like,
    count() AS span_count,
    groupUniqArray(5)(service) AS services,
    any(trace_id) AS example_trace_id
FROM (SELECT trace_id, service, spans FROM dwd_trace_segment WHERE start_time >= {since:DateTime64(3)} AND start_time < {until:DateTime64(3)})
ARRAY JOIN arrayFlatten(JSONExtract(spans, 'Array(Tuple(tags Array(Tuple(key String, value String))))').tags) AS tag
WHERE looks_like != '' AND tag.value != '' AND NOT match(key, _masks.2) AND NOT match(tag.value, '^(?:\\*{3}|hashed[g-v]{16})$')
GROUP BY key, looks_like
ORDER BY span_count DESC, key, looks_like
COMMENT 'unmasked_tags(since, until): tags that look like secrets or personal data, and that no rule masks'
