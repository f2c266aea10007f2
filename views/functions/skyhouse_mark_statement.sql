-- Says what is a name, a comment and a value in each family of databases. The type is in lower case.
-- A string may lack its end, since agents cut statements. Every insert compiles these patterns, and one \pL costs it 10 ms.
CREATE FUNCTION skyhouse_mark_statement AS (statement, db_type) ->
    multiIf(
        -- Either quote makes a string, a backslash escapes, and -- needs a space after it.
        db_type IN ('mysql', 'mariadb', 'tidb', 'oceanbase', 'doris', 'starrocks'),
        skyhouse_mark_sql_tokens(
            statement,
            '`[^`]*`',
            $re$(/\*).*?(?:\*/|$)|(#|--(?:[^\S\n]|(?m:$)))[^\n]*$re$,
            $re$(?:\b(?:[nxb]|_\w+))?(?:'(?:[^'\\]|\\.|'')*(?:'|\\?$)|"(?:[^"\\]|\\.|"")*(?:"|\\?$))|\B[:@$]\w+$re$
        ),
        -- Double quotes make a name, and a backslash escapes only in PostgreSQL's E''.
        db_type IN ('postgresql', 'postgres', 'pgsql', 'oracle', 'oci', 'h2', 'db2', 'dm', 'cassandra'),
        skyhouse_mark_sql_tokens(
            skyhouse_mark_heredoc(statement),
            '`[^`]*`|"[^"]*"',
            concat(skyhouse_nested_comment(), '|(--|//)[^\\n]*'),
            concat(
                skyhouse_delimited_strings(),
                $re$|\be'(?:[^'\\]|\\.|'\s*')*(?:'|\\?$)|(?:\b(?:[nxbg]|u&|[gu]x))?'(?:[^']|'')*(?:'|$)|\B[:@$]\w+$re$
            )
        ),
        db_type IN ('mssql', 'sqlserver', 'sqlsrv', 'dblib'),
        skyhouse_mark_sql_tokens(
            statement,
            $re$\[(?:[^\]]|\]\])*\]|"[^"]*"$re$,
            concat(skyhouse_nested_comment(), '|(--)[^\\n]*'),
            $re$(?:\bn)?'(?:[^']|'')*(?:'|$)|\B[:@]\w+$re$
        ),
        db_type = 'clickhouse',
        skyhouse_mark_sql_tokens(
            skyhouse_mark_heredoc(statement),
            $re$`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"$re$,
            concat(skyhouse_nested_comment(), '|(--|//|#)[^\\n]*'),
            concat(skyhouse_delimited_strings(), $re$|(?:\b[xb])?'(?:[^'\\]|\\.|'')*(?:'|\\?$)|\{\w+ ?:[^{}']*\}|\B[:@]\w+$re$)
        ),
        -- In Cypher, -- joins two nodes and :word is a label.
        db_type = 'neo4j',
        skyhouse_mark_sql_tokens(
            statement,
            '`[^`]*`',
            $re$(/\*).*?(?:\*/|$)|(//)[^\n]*$re$,
            $re$'(?:[^'\\]|\\.|'')*(?:'|\\?$)|"(?:[^"\\]|\\.|"")*(?:"|\\?$)|\B\$\w+$re$
        ),
        db_type NOT IN ('redis', 'memcached', 'ldap', 'mongodb', 'solr', 'hbase') AND skyhouse_is_sql(statement),
        skyhouse_mark_unknown_sql(statement),
        db_type IN ('mongodb', 'elasticsearch') OR db_type NOT IN ('redis', 'memcached', 'ldap') AND match(statement, $re$^\s*[\w.$]*(?:\s*[{[]|\()$re$),
        skyhouse_mark_document(statement),
        -- Of a command such as Redis's, only the name stays.
        replaceRegexpAll(
            statement,
            $re$(?is)(^\s*(?:(?:acl|client|cluster|config|function|memory|object|script|xgroup|xinfo) +)?[a-z_][\w.]*(?:\s|$))|\S.*$re$,
            '\x01\\1\x02\x03'
        )
    )
