-- What to list a database call under. A commit, a rollback or a close has no statement, only an operation.
CREATE FUNCTION skyhouse_statement_name AS (sql_statement, operation_name) ->
    if(sql_statement = '', leftUTF8(operation_name, 256), sql_statement)
