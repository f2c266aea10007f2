package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/scratch"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

// target is one database on one node: what it holds, what it should hold, and the way there.
type target struct {
	*Migrator
	*state
	node     *nodes.Node
	server   *server
	database string
	conn     driver.Conn

	objects sqlfiles.Objects // What it should hold.
	skipped map[string]bool  // Publishers that cannot be made, and are left as they are.

	staleLogin bool // Its dictionaries can no longer log in.

	// Only for the front database of a cluster.
	behind      *target         // The node's own data.
	elsewhere   map[string]bool // Objects that run on another node.
	predecessor *target         // Where the publishers move here from.

	setup []step
	change
}

// change is what a run does to a target.
type change struct {
	copies     []step // Make a replica, or a table that was converted to one, like the others.
	joins      bool   // It is a new replica.
	migrations []move
	adopted    []sqlfiles.Migration // Run by hand, by golang-migrate, or by a run that was cut short.
	stored     map[string]record    // Stored tables that the run touches.
	apply      sqlfiles.Objects
	drop       []string // Users before what they use.
	future     catalog  // Stored tables as the migrations leave them, if rehearsed.
	toPolicy   []step   // Put the tiered tables on the storage policy,
	toVolume   []step   // and then make their parts move.
	need       lease.Need
	refusals   []string
	notes      []string
}

// move is one migration, up or down.
type move struct {
	sqlfiles.File
	version int64
	leaves  int64 // The version afterwards.
}

func (m move) isDown() bool { return m.leaves < m.version }

func (t *target) read(ctx context.Context) (err error) {
	if t.state, err = readState(ctx, t.node, t.database); err != nil {
		return err
	}
	t.stored = map[string]record{}
	if t.isFront() {
		t.setup = t.setupSteps(objectsDefinition)
	} else {
		t.setup = t.setupSteps(bookkeeping...)
	}
	return nil
}

// tablesAfter returns the tables as the run leaves them.
func (t *target) tablesAfter() catalog {
	if t.future != nil {
		return t.future
	}
	return t.tables
}

func (t *target) isFront() bool { return t.behind != nil }

// publishingSince returns when a front database last got an object that runs on one node only.
func (t *target) publishingSince() (since time.Time) {
	if t == nil {
		return since
	}
	for name := range t.Tree.Objects.Singletons() {
		if r := t.records[name]; r.isOurs() && r.RecordedAt.After(since) {
			since = r.RecordedAt
		}
	}
	return since
}

// want sets the objects that the target should hold, fitted to its server.
func (t *target) want(objects sqlfiles.Objects) {
	t.objects, t.skipped = nil, nil
	if !t.server.hasKafka {
		t.skipped = objects.Publishers()
	}
	for _, object := range objects {
		object.SQL = object.SQL.For(t.node.Release()).ReplaceLiterals(map[string]string{"{database}": t.database, "{front}": t.node.Front, "{local}": t.node.Database})
		if t.server.hasLogin {
			object.SQL = object.SQL.WithLogin(scratch.LoginCollection, t.database)
		}
		if !t.skipped[object.Name] {
			t.objects = append(t.objects, object)
		}
	}
}

func (t *target) refuse(format string, args ...any) {
	t.refusals = append(t.refusals, fmt.Sprintf(format, args...))
}

func (t *target) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

func (t *target) newRecord(name, kind string, file sqlfiles.File) record {
	return record{
		Name: name, Kind: kind, State: applying, File: file.Path, Checksum: file.Checksum(),
		Origin: t.Tree.Origin, BinaryVersion: t.Version,
	}
}

// touch notes the stored tables that a migration makes or changes.
func (t *target) touch(file sqlfiles.File) {
	for _, name := range tablesOf(file.SQL, t.database) {
		r, seen := t.stored[name]
		created := slices.Contains(createdBy(file.SQL, t.database), name)
		if !seen && !created && (t.records[name].Kind != kindStored || !t.records[name].isOurs()) {
			continue
		}
		if !seen {
			r = t.newRecord(name, kindStored, file)
			r.OwnChanges = slices.DeleteFunc(slices.Clone(t.drift(name)), func(part string) bool { return part == driftDropped })
		}
		lost := overwritten(r.OwnChanges, file.SQL)
		r.OwnChanges = slices.DeleteFunc(r.OwnChanges, func(part string) bool { return slices.Contains(lost, part) })
		t.stored[name] = r
	}
}

// tablesOf returns the names that a migration may make or change.
func tablesOf(statement sqltext.Statement, own string) []string {
	switch {
	case statement.Header().Kind != "":
		return createdBy(statement, own)
	case statement.Altered() != "":
		return []string{statement.Altered()}
	case statement.StartsWith("DROP", "RENAME", "EXCHANGE"):
		return statement.Mentions(own)
	}
	return nil
}

// createdBy returns the names that a migration may bring into being.
func createdBy(statement sqltext.Statement, own string) []string {
	if header := statement.Header(); header.Kind != "" && header.Kind != sqltext.Function && (header.Database == "" || header.Database == own) {
		return []string{header.Name}
	}
	if statement.StartsWith("RENAME TABLE") {
		return statement.RenamedTo(own)
	}
	return nil
}

func kindOf(object sqlfiles.Object) string { return strings.ToLower(string(object.Kind)) }

func dropStatement(name string, definition sqltext.Statement) string {
	kind := definition.Header().Kind
	if kind == sqltext.MaterializedView {
		kind = sqltext.View
	}
	// What uses it is replaced later in the same run, as the rehearsal has shown.
	return fmt.Sprintf("DROP %s IF EXISTS %s SETTINGS check_table_dependencies = 0", kind, database.Identifier(name))
}
