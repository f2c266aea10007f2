package migrate

import (
	"cmp"
	"slices"

	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

func (t *target) step(file, sql string) step {
	return step{node: t.node, conn: t.conn, database: t.database, file: file, sql: sql}
}

// setupSteps create the database and the tables that the lock and the records need.
func (t *target) setupSteps(tables ...string) []step {
	var steps []step
	if len(t.tables) == 0 {
		steps = append(steps, step{node: t.node, conn: t.node.Server, sql: "CREATE DATABASE IF NOT EXISTS " + database.Identifier(t.database)})
	}
	for _, text := range tables {
		if !t.tables.has(sqltext.Of(text).Header().Name) {
			steps = append(steps, t.step("", text))
		}
	}
	return steps
}

// steps turns the changes into statements. Every node gets its tables before
// any gets its views, since a view on one node reads the tables of all.
func (s *survey) steps() []step {
	var opening, moves, objects, closing []step
	for _, t := range s.all() {
		begun := t.begunRecords()
		drops, creates := t.objectSteps()
		opening = slices.Concat(opening, t.recordSteps(begun), t.copies, drops)
		moves = append(moves, t.migrationSteps()...)
		objects = append(objects, creates...)
		closing = append(closing, t.closingSteps(begun)...)
	}
	// Replicas go in step: Keeper refuses a CREATE that another replica's ALTER has outdated.
	slices.SortStableFunc(moves, func(a, b step) int { return cmp.Compare(a.turn, b.turn) })
	return slices.Concat(opening, moves, objects, closing)
}

func (t *target) objectSteps() (drops, creates []step) {
	dropped := map[string]bool{}
	for _, name := range slices.Concat(t.drop, t.inTheWay()) {
		if t.tables.has(name) && t.records[name].Kind != kindFunction {
			dropped[name] = true
			drops = append(drops, t.step(t.records[name].File, dropStatement(name, t.tables[name])))
		}
	}
	for _, object := range t.apply {
		statement := object.SQL
		if schedule := t.ownSchedule(object.Name); schedule != "" {
			statement = statement.WithSchedule(schedule)
		}
		// Unlike MODIFY QUERY, making a materialized view anew keeps its deduplication identity.
		switch exists := t.tables.has(object.Name) && !dropped[object.Name]; {
		case exists && object.Kind == sqltext.MaterializedView && !t.node.Release().ReplacesMaterializedViews():
			creates = append(creates, t.step(object.Path, dropStatement(object.Name, statement)))
		case exists || object.Kind == sqltext.Function:
			statement = statement.OrReplace()
		}
		creates = append(creates, t.step(object.Path, t.node.WithOwnLogin(statement).String()))
		if statement.ReadsOwnServer() {
			creates = append(creates, t.step(object.Path, reloadDictionary(object.Name)))
		}
	}
	return drops, creates
}

// reloadDictionary makes a dictionary that cannot load fail now, and not in a loader's insert.
func reloadDictionary(name string) string {
	return "SYSTEM RELOAD DICTIONARY " + database.Identifier(name)
}

func (t *target) migrationSteps() []step {
	var steps []step
	for i, m := range t.migrations {
		add := func(file, sql string) {
			s := t.step(file, sql)
			if s.turn = m.version; m.isDown() {
				s.turn = -m.version
			}
			steps = append(steps, s)
		}
		// Beginning one migration says that those before it have ended.
		add("", writeVersion(m.version, true))
		if statement := t.fit(m.SQL); !statement.IsEmpty() {
			add(m.Path, statement.String())
		}
		if m.isDown() || i == len(t.migrations)-1 {
			add("", writeVersion(m.leaves, false))
		}
	}
	return steps
}

// inTheWay names the objects that must go before they are made again: those that change
// kind, and materialized views whose old text would make ClickHouse refuse a migration.
func (t *target) inTheWay() []string {
	narrowed := map[string]bool{}
	for _, m := range t.migrations {
		if m.SQL.Alters("DROP COLUMN", "RENAME COLUMN") || m.SQL.StartsWith("DROP", "RENAME") {
			for _, name := range tablesOf(m.SQL, t.database) {
				narrowed[name] = true
			}
		}
	}
	var names []string
	for _, object := range slices.Backward(t.apply) {
		old := t.liveObject(object.Name)
		if t.records[object.Name].isObject() && (old.Kind != object.Kind || old.Kind != sqltext.View && old.Uses(narrowed)) {
			names = append(names, object.Name)
		}
	}
	return names
}
