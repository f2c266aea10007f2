package migrate

import (
	"slices"

	"skyhouse/loader/internal/admin/sqltext"
)

const (
	driftDropped    = "dropped"
	driftDefinition = "definition"
)

// tablePart is a part of a stored table that a DBA and a migration may both set.
type tablePart struct {
	name   string
	read   func(sqltext.Statement) string
	alters []string // The ALTERs that overwrite it.
}

var tableParts = []tablePart{
	{"columns", sqltext.Statement.Columns, []string{"MODIFY COLUMN", "COMMENT COLUMN", "DROP INDEX", "DROP PROJECTION", "DROP CONSTRAINT"}},
	{"ORDER BY", clause("ORDER BY"), []string{"MODIFY ORDER BY"}},
	{"TTL", clause("TTL"), []string{"MODIFY TTL", "REMOVE TTL"}},
	{"SETTINGS", clause("SETTINGS"), []string{"MODIFY SETTING", "RESET SETTING"}},
	{"COMMENT", clause("COMMENT"), []string{"MODIFY COMMENT"}},
}

func clause(keyword string) func(sqltext.Statement) string {
	return func(s sqltext.Statement) string { return s.Clause(keyword) }
}

// live returns the server's present definition of something recorded.
func (t *target) live(r record) sqltext.Statement {
	if r.Kind == kindFunction {
		return t.server.functions[r.Name]
	}
	return t.tables[r.Name]
}

// drift lists what was changed on the server since migrate made it. A
// refresh period is left out: it is the DBA's to set, and is carried over.
func (t *target) drift(name string) []string {
	r := t.records[name]
	if r.State != applied || r.Kind == kindMigration {
		return r.OwnChanges
	}
	was, is := sqltext.Of(r.Definition), t.live(r)
	if is.IsEmpty() {
		return []string{driftDropped}
	}
	if r.Kind != kindStored {
		if was.WithSchedule("").String() != is.WithSchedule("").String() {
			return []string{driftDefinition}
		}
		return nil
	}
	var parts []string
	for _, part := range tableParts {
		if part.read(was) != part.read(is) || slices.Contains(r.OwnChanges, part.name) {
			parts = append(parts, part.name)
		}
	}
	return parts
}

// overwritten returns those of the parts that a statement sets anew.
func overwritten(parts []string, statement sqltext.Statement) []string {
	var names []string
	for _, part := range tableParts {
		if slices.Contains(parts, part.name) && statement.Alters(part.alters...) {
			names = append(names, part.name)
		}
	}
	return names
}

// ownSchedule returns the refresh period of a view if a DBA set it.
func (t *target) ownSchedule(name string) string {
	if t.predecessor != nil && !t.tables.has(name) {
		return t.predecessor.ownSchedule(name)
	}
	schedule, r := t.tables[name].Schedule(), t.records[name]
	if r.FileSchedule == "" || sqltext.SameSchedule(schedule, r.FileSchedule) {
		return ""
	}
	return schedule
}
