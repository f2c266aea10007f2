package migrate

import (
	"slices"
	"strconv"
	"strings"

	"skyhouse/loader/internal/admin/lease"
)

// compareMigrations finds the pending migrations, and checks the applied ones against their files.
func (t *target) compareMigrations() {
	t.checkHistory()
	for _, migration := range t.Tree.Migrations {
		if !t.hasRun(migration.Version) {
			t.schedule(move{migration.Up, migration.Version, migration.Version})
		}
	}
}

func (t *target) checkHistory() {
	if t.version > 0 && !t.Tree.Has(t.version) {
		t.refuseUnknownVersion()
		return
	}
	for _, migration := range t.Tree.Migrations {
		r := t.records[migrationName(migration.Version)]
		switch {
		case migration.Version > t.version, !t.hasRun(migration.Version) && r.isOurs():
		case !r.isOurs() && t.recordedAfter(migration.Version):
			t.refuse("%s is numbered below migrations that have run, so it never would: renumber it above %d", migration.Up.Path, t.version)
		case r.State != applied:
			t.adopted = append(t.adopted, migration)
			t.touch(migration.Up)
		case !migration.Up.Matches(r.Checksum):
			t.refuse("%s differs from %s, which was applied from %s: restore the file and put the change in a new migration, or accept it as applied with `skyhouse migrate force %d`",
				migration.Up.Path, r.File, describeOrigin(r), t.version)
		}
	}
	t.acceptColumns()
}

// acceptColumns keeps what an adopted migration did to a table from passing for a DBA's change.
func (t *target) acceptColumns() {
	for name, r := range t.stored {
		r.OwnChanges = slices.DeleteFunc(r.OwnChanges, func(part string) bool { return part == "columns" })
		t.stored[name] = r
	}
}

func (t *target) refuseUnknownVersion() {
	switch r := t.records[migrationName(t.version)]; {
	case !r.isOurs():
		t.refuse("%s.schema_migrations is at version %d, which %s does not have. If another project wrote it, give skyhouse a database of its own; otherwise use --dir with the folder that has that migration",
			t.database, t.version, t.Tree.Origin)
	case t.dirty:
		t.refuse("%s failed and is gone from %s: restore it, or undo what it did and run `skyhouse migrate force` with the version before it", r.File, t.Tree.Origin)
	default:
		t.refuse("%s was applied from %s and is not in %s: use that binary, or --dir with that folder", r.File, describeOrigin(r), t.Tree.Origin)
	}
}

func (t *target) recordedAfter(version int64) bool {
	return slices.ContainsFunc(t.sortedRecords(), func(r record) bool {
		later, _ := strconv.ParseInt(r.Name, 10, 64)
		return r.Kind == kindMigration && r.State == applied && later > version && later <= t.version
	})
}

// schedule adds a migration to the run, unless it would take or destroy what it may not.
func (t *target) schedule(m move) {
	for _, name := range createdBy(m.SQL, t.database) {
		if _, made := t.stored[name]; !made {
			t.checkOwner(name, m.Path)
		}
	}
	if m.SQL.DropsData() && !t.AllowDrop && t.holdsAnyOf(m.SQL.Mentions(t.database)) {
		t.refuse("%s drops data: add --allow-drop to run it", m.Path)
	}
	name := m.SQL.Altered()
	changes := t.drift(name)
	if r, touched := t.stored[name]; touched {
		changes = r.OwnChanges
	}
	if lost := overwritten(changes, m.SQL); len(lost) > 0 && !t.Overwrite {
		t.refuse("%s would overwrite the %s of %s, changed on the server: see `skyhouse migrate status`, and add --overwrite to go on", m.Path, strings.Join(lost, " and "), name)
	}
	if movesParts(t.tables[name]) && m.SQL.Alters("MODIFY TTL", "REMOVE TTL") && !movesParts(m.SQL) && !t.Overwrite {
		t.refuse("%s would stop the parts of %s from moving to another volume: repeat that rule in the file, or add --overwrite", m.Path, name)
	}
	t.touch(m.File)
	t.migrations = append(t.migrations, m)
	t.require(lease.NoInsertRunning)
}

// holdsAnyOf lets a new database run a history that has drops in it.
func (t *target) holdsAnyOf(names []string) bool {
	return t.version > 0 || slices.ContainsFunc(names, func(name string) bool { return t.tables.has(name) || strings.Contains(name, ".") })
}

func (t *target) require(need lease.Need) { t.need = max(t.need, need) }

func (t *target) checkOwner(name, path string) {
	if t.tables.has(name) && !t.records[name].isOurs() {
		t.refuse("%s.%s exists and skyhouse did not create it (%s would): rename it, or use another database", t.database, name, path)
	}
}
