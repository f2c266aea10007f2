-- Last step of skyhouse_normalize_sql. A list of plain values becomes (?). After IN, VALUES and the like,
-- only the first item stays, be it a cast, a call or a tuple. Both hold where the agent cut the list.
CREATE FUNCTION skyhouse_collapse_lists AS (statement) ->
    replaceRegexpAll(
        replaceRegexpAll(
            statement,
            $re$(?i)([(\[{]) ?(?:[-+]?\?(?: ?: ?\?)?|null|default)(?: ?, ?(?:[-+]?\?(?: ?: ?\?)?|null|default))* ?(?:([)\]}])|,? ?\.*$)$re$,
            '\\1?\\2'
        ),
        concat(
            $re$(?i)((?:\bvalues?|(?:\bin|\barray|\binsertMany\(|(?:\$(?:n?in|all|each)|\bdocuments)["']? ?:) ?[(\[]) ?$re$,
            skyhouse_list_item(),
            ')(?: ?, ?(?:', skyhouse_list_item(), $re$|\w*\.*$))+(?::*\.*$)?$re$
        ),
        '\\1'
    )
