package snapshot

import (
	"slices"

	"skyhouse/loader/internal/admin/sqltext"
)

// What Drift gives, besides the parts of a stored table.
const (
	Dropped   = "dropped"
	Redefined = "definition"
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

// Drift lists what was changed on the server since migrate made it. A
// refresh period is left out: it is the DBA's to set, and is carried over.
func (d *Database) Drift(name string) []string {
	r := d.Records[name]
	if r.State != Applied || r.Kind != KindStored && !r.IsObject() {
		return r.OwnChanges
	}
	was, is := sqltext.Of(r.Definition), d.Tables[name]
	if r.Kind == KindFunction { // Views do not depend on it, and other databases may rewrite it.
		is = d.Node.Functions[name]
		was = is
	}
	if is.IsEmpty() {
		return []string{Dropped}
	}
	if r.Kind != KindStored {
		if was.WithSchedule("").String() != is.WithSchedule("").String() {
			return []string{Redefined}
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

// Overwritten returns those of the parts that a statement sets anew.
func Overwritten(parts []string, statement sqltext.Statement) []string {
	var names []string
	for _, part := range tableParts {
		if slices.Contains(parts, part.name) && statement.Alters(part.alters...) {
			names = append(names, part.name)
		}
	}
	return names
}

// OwnSchedule returns the refresh period of a view if a DBA set it.
func (d *Database) OwnSchedule(name string) string {
	schedule, r := d.Tables[name].Schedule(), d.Records[name]
	if r.FileSchedule == "" || sqltext.SameSchedule(schedule, r.FileSchedule) {
		return ""
	}
	return schedule
}
