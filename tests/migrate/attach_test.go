package migrate

import (
	"testing"

	"skyhouse/tests/harness"
)

func TestEveryObjectSurvivesDetachAndAttach(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	for _, object := range db.Rows(t, "SELECT if(engine = 'Dictionary', 'DICTIONARY', 'TABLE'), name FROM system.tables WHERE database = currentDatabase()") {
		db.Exec(t, "DETACH "+object[0]+" `"+object[1]+"` SYNC SETTINGS check_table_dependencies = 0")
		db.Exec(t, "ATTACH "+object[0]+" `"+object[1]+"`")
	}
	segments := harness.Generate(1, 50)
	db.Load(t, segments...)
	db.WantExact(t, harness.NewTotals(segments...))
	for _, view := range db.Column(t, "SELECT view FROM system.view_refreshes WHERE database = currentDatabase()") {
		db.Refresh(t, view)
	}
	db.MustRun(t, "check")
}
