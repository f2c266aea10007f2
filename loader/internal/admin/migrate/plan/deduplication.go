package plan

import (
	"cmp"
	"fmt"
	"strings"

	"skyhouse/loader/internal/admin/migrate/snapshot"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/ledger"
)

// windowSeconds is as long as the ledger is kept, so that only the count of parts ends a window, as on one node.
const windowSeconds = "2592000"

// checkWindows refuses a view that would load a table in which a replayed batch counts twice.
// A window of 0 passes: it says that repeats do no harm, as in rollup_minutes.
func (o *objectPlan) checkWindows() {
	if o.blocked() {
		return
	}
	loaded := map[string]bool{}
	for _, name := range ledger.LandingTables {
		loaded[name] = true
	}
	for before := 0; before != len(loaded); {
		before = len(loaded)
		for _, view := range o.wanted {
			if _, table := view.SQL.Target(); table != "" && view.RunsOnInsert() && view.Uses(loaded) {
				loaded[table] = true
			}
		}
	}
	for _, view := range o.apply {
		_, name := view.SQL.Target()
		table := o.tables.tablesAfter()[name]
		if engine, _ := table.Engine(); loaded[name] && strings.HasSuffix(engine, "MergeTree") && table.Setting(sqlfiles.PlainWindow)+table.Setting(sqlfiles.ReplicatedWindow) == "" {
			o.refuse("%s fills %s, where a retried batch would count twice: give that table SETTINGS %s = 20000", view.Path, name, sqlfiles.PlainWindow)
		}
	}
}

// keepTokensAsLong gives a table that was converted to a replicated one the window that it had. ClickHouse's default is an hour.
func (t *tablePlan) keepTokensAsLong() {
	for _, r := range t.SortedRecords() {
		table := t.Tables[r.Name]
		if engine, _ := table.Engine(); r.Kind != snapshot.KindStored || !strings.HasPrefix(engine, "Replicated") || table.Setting(sqlfiles.ReplicatedWindow) != "" {
			continue
		}
		window := cmp.Or(table.Setting(sqlfiles.PlainWindow), "0")
		t.copies = append(t.copies, t.alter(r.Name, fmt.Sprintf("MODIFY SETTING %s = %s, %[1]s_seconds = %[3]s", sqlfiles.ReplicatedWindow, window, windowSeconds)))
		r.State, r.OwnChanges = snapshot.Applying, t.Drift(r.Name)
		t.stored[r.Name] = r
	}
}

func withReplicatedWindow(table sqltext.Statement) sqltext.Statement {
	if table.Setting(sqlfiles.ReplicatedWindow) != "" {
		return table
	}
	return table.WithSetting(sqlfiles.ReplicatedWindow+"_seconds", windowSeconds).WithSetting(sqlfiles.ReplicatedWindow, cmp.Or(table.Setting(sqlfiles.PlainWindow), "0"))
}
