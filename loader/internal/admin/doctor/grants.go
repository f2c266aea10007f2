package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
)

// The views run with the rights of whoever made them.
func schemaGrants(databaseName string) []string {
	return []string{"SELECT, INSERT, ALTER, CREATE, DROP, TRUNCATE, dictGet ON " + database.Identifier(databaseName) + ".*"}
}

var serverGrants = []string{
	"CREATE DATABASE, DROP DATABASE, CREATE FUNCTION, DROP FUNCTION, SYSTEM RELOAD DICTIONARY ON *.*",
	"SELECT ON system.processes",
}

func (e *exam) tryGrants(ctx context.Context, node *nodes.Node) {
	e.requireGrants(ctx, node.Server, e.on(node, "grants for migrate"), append(inDatabases(node, schemaGrants), serverGrants...))
	loader := node.Server
	if e.LoaderUser != "" {
		var err error
		if loader, err = node.OpenAs(ctx, e.LoaderUser, e.LoaderPassword); err != nil {
			e.say(Unsafe, e.on(node, "grants for loading"), fmt.Sprintf("%s cannot log in (code %d)", e.LoaderUser, database.Code(err)),
				"create that user on every node, and give its password in SKYHOUSE_LOADER_PASSWORD")
			return
		}
		defer func() { _ = loader.Close() }()
	}
	e.requireGrants(ctx, loader, e.on(node, "grants for loading"), inDatabases(node, ledger.Grants))

	subject := e.on(node, "profile for loading")
	if err := (database.Insert{Release: node.Release(), Timeout: patience}).TrySettings(ctx, loader); err != nil {
		e.say(Unsafe, subject, err.Error(), "remove the constraint on that setting from the profile of "+cmp.Or(e.LoaderUser, "this user"))
	} else {
		e.say(Good, subject, "it lets the loader set all that deduplication needs", "")
	}
}

func inDatabases(node *nodes.Node, grants func(databaseName string) []string) (all []string) {
	for _, name := range slices.Compact([]string{node.Front, node.Database}) {
		all = append(all, grants(name)...)
	}
	return all
}

func (e *exam) requireGrants(ctx context.Context, conn driver.Conn, subject string, grants []string) {
	var user string
	var fixes []string
	err := conn.QueryRow(ctx, "SELECT currentUser()").Scan(&user)
	for i := 0; i < len(grants) && err == nil; i++ {
		var granted uint8
		if err = conn.QueryRow(ctx, "CHECK GRANT "+grants[i]).Scan(&granted); granted == 0 {
			fixes = append(fixes, fmt.Sprintf("GRANT %s TO %s", grants[i], database.Identifier(user)))
		}
	}
	switch {
	case err != nil:
		e.say(Unsafe, subject, err.Error(), "")
	case len(fixes) > 0:
		e.say(Unsafe, subject, fmt.Sprintf("%s lacks %d of %d", user, len(fixes), len(grants)), strings.Join(fixes, "; "))
	default:
		e.say(Good, subject, user+" has them", "")
	}
}
