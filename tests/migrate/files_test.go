package migrate

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skyhouse/tests/harness"
)

func TestObjectsFollowWhatTheyUse(t *testing.T) {
	t.Parallel()
	p := migratedProject(t)
	p.Exec(t, "INSERT INTO events (name) VALUES ('a'), ('a')")
	p.Want(t, "a\t2", "SELECT name, n FROM a_report")
	p.succeeds(t, "up", "nothing to do")

	p.AddMigration(t, addSize, dropSize)
	p.succeeds(t, "up")
	p.Want(t, "a\t0", "SELECT name, size FROM a_report")
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	t.Parallel()
	p := migratedProject(t)
	before := schemaOf(t, p.Database)
	p.AddMigration(t, addSize, dropSize) // A sound change beside the bad one must wait too.
	for _, bad := range []struct{ file, text, cause string }{
		{"views/x.sql", "CREATE MATERIALIZED VIEW x TO totals AS SELECT name, 1 AS misspelt FROM events", "misspelt"},
		{"views/x.sql", "CREATE MATERIALIZED VIEW x TO totals AS SELECT name, [1] AS n FROM events", "Array(UInt8)"},
		{"views/x.sql", "CREATE VIEW x AS SELECT absent FROM events", "absent"},
		{"views/x.sql", "CREATE VIEW x AS SELEC 1 2 3", "Syntax error"},
		{"views/x.sql", "CREATE VIEW x AS SELECT 'open", "line 1 is not closed"},
		{"views/x.sql", "CREATE VIEW x AS SELECT 1;\nDROP TABLE events", "line 2 starts a second statement"},
		{"views/x.sql", "", "expected one CREATE"},
		{"views/x.sql", "\xff\xfeC\x00R\x00", "not UTF-8"},
		{"views/x.sql", "CREATE VIEW x AS SELECT 1" + strings.Repeat(" + 1", 70_000), "256 KiB"},
		{"views/x.sql", "CREATE VIEW b_totals AS SELECT 1", "also created by views/b_totals.sql"},
		{"views/x.sql", "CREATE VIEW events AS SELECT 1", "stores data"},
		{"views/x.sql", "CREATE VIEW totals AS SELECT * FROM a_report", "circle"},
		{"views/x.sql", "CREATE TABLE x (a Int8) ENGINE = MergeTree ORDER BY a", "create it in migrations/"},
		{"views/x.sql", "CREATE VIEW x ON CLUSTER main AS SELECT 1", "remove ON CLUSTER"},
		{"migrations/add.sql", "SELECT 1", "name a migration like"},
		{"migrations/0002_again.up.sql", "SELECT 1", "same number"},
		{"migrations/0009_x.up.sql", "ALTER TABLE events ADD COLUMN x Strung", "Strung"},
	} {
		p.Write(t, bad.file, bad.text)
		p.Migrate(t, p.Database, "up").WantExit(t, 1, bad.file, bad.cause)
		p.Remove(t, bad.file)
	}
	wantSchema(t, before, p.Database)
	p.wantPaused(t, 0)
}

func TestLoadedTableNeedsADeduplicationWindow(t *testing.T) {
	t.Parallel()
	p := project{harness.SharedClickHouse(t).Missing(t), harness.NewWarehouse(t)}
	p.AddMigration(t, "CREATE TABLE IF NOT EXISTS mine (service String) ENGINE = MergeTree ORDER BY service", "DROP TABLE IF EXISTS mine")
	p.Write(t, "views/mine_mv.sql", "CREATE MATERIALIZED VIEW mine_mv TO mine AS SELECT service FROM dwd_trace_segment")
	p.refuses(t, "up", "views/mine_mv.sql", "non_replicated_deduplication_window = 20000")
}

func TestFilesSavedOnWindowsAreTheSame(t *testing.T) {
	t.Parallel()
	p := migratedProject(t)
	harness.Must(t, fs.WalkDir(os.DirFS(p.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			p.Write(t, name, "\uFEFF"+strings.ReplaceAll(p.Read(t, name)+";\n-- The end; really.\n", "\n", "\r\n"))
		}
		return err
	}))
	p.succeeds(t, "up", "nothing to do")
	fresh := project{p.Server.Missing(t), p.Warehouse}
	fresh.succeeds(t, "up")
	wantSchema(t, schemaOf(t, p.Database), fresh.Database)
}

func TestInitOverwritesNothing(t *testing.T) {
	t.Parallel()
	w := harness.Warehouse{Dir: filepath.Join(t.TempDir(), "a repository")}
	w.Write(t, "README", "mine")
	harness.Run(t, "init", w.Dir).WantExit(t, 0)
	w.Write(t, "views/parse/parsed_segments.sql", "edited")
	harness.Run(t, "init", w.Dir).WantExit(t, 1, "exists already")
	harness.Run(t, "init", w.Dir, "parsed_segments").WantExit(t, 1, "exists already")
	harness.Run(t, "init", w.Dir, "dwd_trace_segment").WantExit(t, 1, "changed by a migration")
	if w.Read(t, "README") != "mine" || w.Read(t, "views/parse/parsed_segments.sql") != "edited" {
		t.Error("init changed a file")
	}
}

func TestWrongUse(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Missing(t)
	for _, command := range []string{"migrate", "migrate down", "migrate down 0", "migrate force", "migrate force x", "migrate to-cluster", "migrate up --publisher a:1", "init"} {
		db.Run(t, strings.Fields(command)...).WantExit(t, 2)
	}
	stray := harness.Warehouse{Dir: t.TempDir()}
	stray.Write(t, "mine.sql", "CREATE VIEW mine AS SELECT 1")
	db.Run(t, "migrate", "up", "--dir", filepath.Join(stray.Dir, "absent")).WantExit(t, 1, "no such file")
	db.Run(t, "migrate", "up", "--dir", stray.Dir).WantExit(t, 1, "has no folder named migrations")
	db.Run(t, "migrate", "up", "--cluster", "absent").WantExit(t, 1, "no cluster named absent")
	db.Run(t, "migrate", "force", "1").WantExit(t, 1, "is empty")
	db.Run(t, "migrate", "down", "1").WantExit(t, 1, "only 0 migrations")
	db.MustRun(t, "migrate", "status").WantExit(t, 0, "version 0", "pending")
	db.Server.Database("system").Want(t, 0, "SELECT count() FROM databases WHERE name = ?", db.Name)
}
