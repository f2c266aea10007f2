package migrate

import "strings"

const (
	plainWindow      = "non_replicated_deduplication_window"
	replicatedWindow = "replicated_deduplication_window"
	// windowSeconds is as long as the ledger is kept, so that only the count of parts ends a window, as on one node.
	windowSeconds = "2592000"
)

// checkWindows refuses a view that would load a table in which a replayed batch counts twice.
// A window of 0 passes: it says that repeats do no harm, as in rollup_minutes.
func (t *target) checkWindows() {
	if len(t.refusals) > 0 {
		return
	}
	loaded := map[string]bool{"ods_trace_segment": true, "ods_log": true}
	for before := 0; before != len(loaded); {
		before = len(loaded)
		for _, view := range t.objects {
			if _, table := view.SQL.Target(); table != "" && view.RunsOnInsert() && view.Uses(loaded) {
				loaded[table] = true
			}
		}
	}
	for _, view := range t.apply {
		_, name := view.SQL.Target()
		table := t.tablesAfter()[name]
		if engine, _ := table.Engine(); loaded[name] && strings.HasSuffix(engine, "MergeTree") && table.Setting(plainWindow)+table.Setting(replicatedWindow) == "" {
			t.refuse("%s fills %s, where a retried batch would count twice: give that table SETTINGS %s = 20000", view.Path, name, plainWindow)
		}
	}
}
