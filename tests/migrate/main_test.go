// Package migrate tests `skyhouse migrate` and `skyhouse init` on one node, through the built binary.
package migrate

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skyhouse/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	totalsView = "views/totals_mv.sql"
	addSize    = "ALTER TABLE totals ADD COLUMN IF NOT EXISTS size UInt64"
	dropSize   = "ALTER TABLE totals DROP COLUMN IF EXISTS size"
)

// project is a database and the folder that it is migrated from.
type project struct {
	*harness.Database
	harness.Warehouse
}

// smallProject has a folder with one object of each kind but functions. It is not migrated yet.
func smallProject(t *testing.T, server *harness.ClickHouse) project {
	t.Helper()
	p := project{server.Missing(t), harness.Warehouse{Dir: t.TempDir()}}
	p.AddMigration(t, "CREATE TABLE IF NOT EXISTS events (name String, at DateTime DEFAULT now()) ENGINE = MergeTree ORDER BY name TTL at + INTERVAL 7 DAY", "DROP TABLE IF EXISTS events")
	p.AddMigration(t, "CREATE TABLE IF NOT EXISTS totals (name String, n UInt64) ENGINE = SummingMergeTree ORDER BY name", "DROP TABLE IF EXISTS totals")
	p.Write(t, totalsView, "CREATE MATERIALIZED VIEW totals_mv TO totals AS SELECT name, count() AS n FROM events GROUP BY name")
	// By their names, these come before what they use.
	p.Write(t, "views/a_report.sql", "CREATE VIEW a_report AS SELECT *, dictHas('names', name) AS known FROM b_totals")
	p.Write(t, "views/b_totals.sql", "CREATE VIEW b_totals AS SELECT * FROM totals")
	p.Write(t, "dictionaries/names.sql", `CREATE DICTIONARY names (name String, at DateTime) PRIMARY KEY name
		SOURCE(CLICKHOUSE(TABLE 'events')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0)`)
	return p
}

// overlayProject is a migrated database and a folder with nothing in it yet.
func overlayProject(t *testing.T, server *harness.ClickHouse) project {
	t.Helper()
	return project{server.Migrated(t), harness.Warehouse{Dir: t.TempDir()}}
}

func migratedProject(t *testing.T) project {
	t.Helper()
	p := smallProject(t, harness.SharedClickHouse(t))
	p.succeeds(t, "up")
	return p
}

func (p project) succeeds(t *testing.T, command string, texts ...string) harness.Result {
	t.Helper()
	return p.Migrate(t, p.Database, strings.Fields(command)...).WantExit(t, 0, texts...)
}

// refuses wants the command to fail with the texts, and to leave the schema as it was.
func (p project) refuses(t *testing.T, command string, texts ...string) {
	t.Helper()
	before := schemaOf(t, p.Database)
	p.Migrate(t, p.Database, strings.Fields(command)...).WantExit(t, 1, append(texts, "nothing was changed")...)
	wantSchema(t, before, p.Database)
}

// schemaOf gives each definition in a database, without the name of the database.
func schemaOf(t *testing.T, db *harness.Database) []string {
	t.Helper()
	return db.Server.Database("system").Column(t,
		"SELECT replaceRegexpAll(create_table_query, concat('\\\\b', database, '\\\\b\\\\.{0,1}'), '') FROM tables WHERE database = ? ORDER BY name", db.Name)
}

func wantSchema(t *testing.T, want []string, db *harness.Database) {
	t.Helper()
	if diff := cmp.Diff(want, schemaOf(t, db)); diff != "" {
		t.Errorf("schema (-want +got):\n%.3000s", diff)
	}
}

// statements splits what `migrate plan` printed, less its USE.
func statements(script string) []string {
	var list []string
	for statement := range strings.SplitSeq(script, ";\n\n") {
		if statement != "" && !strings.Contains("\n"+statement, "\nUSE ") {
			list = append(list, statement)
		}
	}
	return list
}

func (p project) wantPaused(t *testing.T, want int) {
	t.Helper()
	p.Want(t, want, "SELECT count() FROM schema_leases FINAL WHERE holder = 'schema' AND expires_at > now()")
}
