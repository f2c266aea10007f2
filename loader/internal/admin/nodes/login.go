package nodes

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

// Login returns the user as whom dictionaries must log in, or "" if we have no password.
func (n *Node) Login() string {
	if n.options.Auth.Password == "" {
		return ""
	}
	return cmp.Or(n.options.Auth.Username, "default")
}

// Exec runs a statement, with our password where a dictionary has sqltext.Hidden in its place. No error quotes the password.
func (n *Node) Exec(ctx context.Context, conn driver.Conn, sql string) error {
	password := n.options.Auth.Password
	revealed := sql
	if strings.Contains(sql, sqltext.Hidden) {
		revealed = sqltext.Of(sql).WithPassword(password).String()
	}
	// Without arguments the driver leaves ?, $1 and {a:b} alone.
	err := conn.Exec(ctx, revealed)
	if err == nil || revealed == sql || password == "" {
		return err
	}
	hide := strings.NewReplacer(database.Literal(password), database.Literal(sqltext.Hidden), password, sqltext.Hidden)
	exception, ok := errors.AsType[*clickhouse.Exception](err)
	if !ok {
		return errors.New(hide.Replace(err.Error()))
	}
	message := exception.Message
	if exception.Code == database.SyntaxError {
		// It goes on to quote the statement up to some length, so perhaps half the password.
		message, _, _ = strings.Cut(message, "): ")
	}
	return &clickhouse.Exception{Code: exception.Code, Name: exception.Name, Message: hide.Replace(message)}
}
