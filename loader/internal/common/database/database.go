// Package database connects to ClickHouse, for the loader and the schema tool alike.
package database

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/common/secure"
)

// DefaultName is the database of a DSN that names none.
const DefaultName = "obs_dw"

// Config says where ClickHouse is and how to log in.
type Config struct {
	DSN          string     `name:"clickhouse" default:"clickhouse://localhost:9000/obs_dw" placeholder:"DSN" help:"ClickHouse: clickhouse://, http:// or https://, then user@host:port[,host:port]/database. Default: ${default}."`
	Password     string     `name:"clickhouse-password" xor:"clickhouse-password" help:"Password. Prefer the variable or a file: other users can see flags."`
	PasswordFile string     `name:"clickhouse-password-file" xor:"clickhouse-password" placeholder:"FILE" help:"File that holds the password."`
	TLS          secure.TLS `embed:"" prefix:"clickhouse-"`
}

// Options turns the configuration into the driver's options.
func (c Config) Options() (*clickhouse.Options, error) {
	const form = "write it as clickhouse://user@host:9000/obs_dw or http://user@host:8123/obs_dw, and percent-encode a password or give it in SKYHOUSE_CLICKHOUSE_PASSWORD"
	// The parsers' own errors quote the DSN, password included.
	scheme, rest, _ := strings.Cut(c.DSN, "://")
	options, err := clickhouse.ParseDSN(withSecure(c.DSN))
	switch {
	case !knownSchemes[scheme]:
		return nil, errors.New("--clickhouse does not start with clickhouse://, http:// or https://: " + form)
	case strings.LastIndex(rest, "@") > strings.IndexAny(rest+"/", "/?#"), errors.As(err, new(*url.Error)):
		return nil, errors.New("--clickhouse is not a valid URL: " + form)
	case err != nil:
		return nil, fmt.Errorf("--clickhouse: %w", err)
	}
	if options.Auth.Database == "" {
		options.Auth.Database = DefaultName
	}
	password, err := secure.Secret(c.Password, c.PasswordFile)
	if err != nil {
		return nil, err
	}
	if password != "" {
		options.Auth.Password = password
	}
	if c.TLS.Wanted() {
		if scheme == "http" {
			return nil, errors.New("--clickhouse starts with http:// but TLS is asked for: use https://")
		}
		options.TLS, err = c.TLS.Config()
	}
	return options, err
}

// IsHTTP reports whether the DSN names the HTTP protocol, not the native one.
func (c Config) IsHTTP() bool { return strings.HasPrefix(c.DSN, "http") }

// withSecure makes https:// mean TLS. The driver refuses it without the parameter.
func withSecure(dsn string) string {
	switch {
	case !strings.HasPrefix(dsn, "https://"):
		return dsn
	case strings.Contains(dsn, "?"):
		return dsn + "&secure=true"
	}
	return dsn + "?secure=true"
}

var knownSchemes = map[string]bool{"clickhouse": true, "tcp": true, "http": true, "https": true}

// Connect opens the configured database.
func (c Config) Connect(ctx context.Context) (driver.Conn, error) {
	options, err := c.Options()
	if err != nil {
		return nil, err
	}
	return Open(ctx, options)
}

// Open connects and, if that fails, names the cause and the fix.
func Open(ctx context.Context, options *clickhouse.Options) (driver.Conn, error) {
	conn, err := clickhouse.Open(options)
	if err != nil {
		return nil, fmt.Errorf("open ClickHouse: %w", err)
	}
	if err = conn.Exec(ctx, "SELECT 1"); err == nil {
		return conn, nil
	}
	_ = conn.Close()
	address := strings.Join(options.Addr, ",")
	switch Code(err) {
	case UnknownDatabase:
		return nil, explained{fmt.Sprintf("database %s does not exist at %s: run `skyhouse migrate up`", options.Auth.Database, address), err}
	case AuthenticationFailed, RequiredPassword:
		return nil, explained{"ClickHouse at " + address + " refused the login: check the user in --clickhouse and SKYHOUSE_CLICKHOUSE_PASSWORD", err}
	default:
		return nil, fmt.Errorf("cannot reach ClickHouse at %s (%w): check --clickhouse, where clickhouse:// needs the native port and http:// the HTTP one", address, err)
	}
}

// explained replaces the text of an error and keeps its code.
type explained struct {
	text  string
	cause error
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.cause }
