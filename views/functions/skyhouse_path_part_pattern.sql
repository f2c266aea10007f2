-- A part of a path. The first alternative that fits counts. Groups 1 and 2 are parts that stay,
-- and group 3 is what follows: an extension, a :verb and the end.
CREATE FUNCTION skyhouse_path_part_pattern AS () ->
    concat(
        -- The host of a URL, versions, and names of standards and steps.
        $re$/(?:((?i:\x02/[^/@\x02]*|(?:[a-z]+[-_.])*(?:v\d+(?:[._-]\d+)*|\d\d?(?:\.\d\d?){1,2})(?:[-.]?(?:alpha|beta|rc)\d*)?$re$,
        $re$|(?:utf|sha|iso|rfc|aes|rsa|tls|http|oauth|covid|error|status|top|step|phase|tier|level)[-_]?\d[\d-]{0,6}|[\w-]+@\dx))$re$,
        -- E-mail addresses and JSON web tokens.
        $re$|[^/]+(?:@|%40)[^/]+\.[A-Za-z]{2,}|eyJ[\w-]+\.[\w.=-]*$re$,
        -- Numbers with a sign, lists, dates, times and addresses. Then a number with a prefix or a suffix.
        $re$|(?:[-+]|%2B)?\d+(?:(?:[-_.,:;+|T ]|%[237]\w)+\d+)*Z?|[0-9a-f]{8,}|(?:[A-Za-z]+[-_:])+\d+(?:[-_,][\w,-]+)?|\d+[-_][\w-]+$re$,
        $re$|(?:[A-Z]|[A-Za-z]{2,})\d{3}|\[[\d, ]+\]|[\w.-]*\d{4}[\w-]*$re$,
        -- Words, in any style of joining them, with at most two acronyms or small numbers.
        '|([A-Z_-]+|', skyhouse_word_pattern(), '+|', skyhouse_word_pattern(), '*(?:', skyhouse_oddment_pattern(), skyhouse_word_pattern(), '*){1,2})',
        -- What is left, and long enough, is a token.
        $re$|(?:[\w=+~,.-]|%(?i:2[bcf]|3d)){6,}?)$re$,
        $re$((?:\.[a-z][a-z0-9]{0,4})*(?::[A-Za-z]+)?(?:\x02|$))$re$
    )
