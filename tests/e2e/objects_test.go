package e2e

import (
	"testing"

	"skyhouse/tests/harness"
)

func TestEveryObjectCanBeSelectedFromAndIsCommented(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	db.Load(t, harness.Generate(1, 20)...)
	// A view with parameters needs their values, and has tests of its own. ClickHouse cannot list the attributes of a dictionary of patterns.
	db.Exec(t, "SELECT * FROM dictionary('endpoint_rules')")
	for _, name := range harness.Some(t, db.Column(t, "SELECT name FROM system.tables WHERE database = currentDatabase() AND empty(parameterized_view_parameters) AND name != 'endpoint_rules'")) {
		if _, err := db.TryText("SELECT * FROM " + name + " LIMIT 100"); err != nil {
			t.Errorf("%s: %.300s", name, err)
		}
	}
	db.Want(t, "", "SELECT name FROM system.tables WHERE database = currentDatabase() AND comment = ''")
	// A materialized view shows the columns of its table, and ClickHouse keeps no comment on those of a dictionary.
	db.Want(t, "", `SELECT DISTINCT table FROM system.columns WHERE database = currentDatabase() AND comment = ''
		AND table IN (SELECT name FROM system.tables WHERE database = currentDatabase() AND engine NOT IN ('MaterializedView', 'Dictionary'))`)
}
