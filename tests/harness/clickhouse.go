package harness

import (
	"context"
	"maps"
	"os"
	"sync"
	"testing"

	"skyhouse/tests/sandbox"
)

// ClickHouse is a server. It also has Stop, Kill, Restart, PID and the DSNs.
type ClickHouse struct {
	*sandbox.ClickHouse
	shared bool
}

// shortLived saves what a test's server never earns back: compiling expressions to machine code, and syncing definitions to disk.
var shortLived = map[string]string{
	"compile_expressions": "0", "compile_aggregate_expressions": "0", "compile_sort_description": "0", "fsync_metadata": "0",
}

// SharedClickHouse gives the package's server. It has no named collection, so no publishers.
func SharedClickHouse(t testing.TB) *ClickHouse {
	t.Helper()
	server, err := sharedClickHouse()
	Must(t, err)
	return &ClickHouse{ClickHouse: server, shared: true}
}

var sharedClickHouse = sync.OnceValues(func() (*sandbox.ClickHouse, error) {
	// Each minute, the scheduled views of every database would take CPU from the tests, which run them with Refresh.
	settings := maps.Clone(shortLived)
	settings["stop_refreshable_materialized_views_on_startup"] = "1"
	server, err := sandbox.StartClickHouse(sandbox.ClickHouseOptions{Dir: sharedPath("clickhouse"), Settings: settings})
	if err == nil {
		atExit(server.Kill)
	}
	return server, err
})

// NewClickHouse starts a server for this test alone. Dir may be left empty.
func NewClickHouse(t testing.TB, options sandbox.ClickHouseOptions) *ClickHouse {
	t.Helper()
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	if options.Settings == nil {
		options.Settings = shortLived
	}
	server, err := sandbox.StartClickHouse(options)
	Must(t, err)
	t.Cleanup(func() {
		if t.Failed() && !server.Process().Running() {
			log, _ := os.ReadFile(server.LogPath())
			t.Logf("ClickHouse at %s has ended:\n%s", server.NativeAddr(), lastBytes(string(log), 6000))
		}
		server.Kill()
	})
	return &ClickHouse{ClickHouse: server}
}

// FullRelease is the chosen release, or the oldest if that is the embedded build.
func FullRelease() sandbox.Release {
	if sandbox.ChosenRelease().IsEmbedded() {
		return sandbox.Oldest
	}
	return sandbox.ChosenRelease()
}

// ReservePort gives a free port that no other test will be given.
func ReservePort(t testing.TB) int {
	t.Helper()
	port, err := sandbox.ReservePort()
	Must(t, err)
	return port
}

// Database is a handle on the named database. It creates and drops nothing.
func (c *ClickHouse) Database(name string) *Database { return &Database{Server: c, Name: name} }

// Missing gives a fresh database name that does not exist yet.
func (c *ClickHouse) Missing(t testing.TB) *Database {
	db := c.Database(Name("test"))
	if c.shared {
		t.Cleanup(func() {
			// A test that broke its schema may make this fail; the server is thrown away anyway.
			ctx, cancel := context.WithTimeout(context.Background(), Timeout)
			defer cancel()
			_, _ = c.Query(ctx, "system", "DROP DATABASE IF EXISTS "+db.Name)
		})
	}
	return db
}

// Empty gives a fresh database with nothing in it.
func (c *ClickHouse) Empty(t testing.TB) *Database {
	t.Helper()
	db := c.Missing(t)
	c.Database("system").Exec(t, "CREATE DATABASE "+db.Name)
	return db
}

// BackupsXML lets a server write its backups to a folder.
func BackupsXML(dir string) string {
	return "<backups><allowed_path>" + dir + "</allowed_path></backups>"
}

// firstMigration creates the functions, which all databases of a server share, while other tests wait.
var firstMigration sync.Once

// Migrated gives a fresh database after `skyhouse migrate up` with the given flags.
func (c *ClickHouse) Migrated(t testing.TB, flags ...string) *Database {
	t.Helper()
	db := c.Missing(t)
	migrate := sync.OnceFunc(func() { db.MustRun(t, append([]string{"migrate", "up"}, flags...)...) })
	if c.shared {
		firstMigration.Do(migrate)
	}
	migrate()
	db.StopSchedules()
	return db
}
