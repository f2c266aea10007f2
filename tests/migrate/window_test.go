package migrate

import (
	"testing"

	"skyhouse/tests/harness"
)

func TestAWindowThatLoadersWouldRefuseIsRefusedFirst(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	for _, files := range []map[string]string{
		{"migrations/0001_w.up.sql": "ALTER TABLE dwd_log MODIFY SETTING non_replicated_deduplication_window = 0"},
		{"migrations/0001_w.up.sql": "ALTER TABLE ods_meter RESET SETTING non_replicated_deduplication_window"},
		{
			"migrations/0001_w.up.sql": "CREATE TABLE IF NOT EXISTS mine (n UInt8) ENGINE = MergeTree ORDER BY n SETTINGS non_replicated_deduplication_window = 0",
			"views/mine_mv.sql":        "CREATE MATERIALIZED VIEW mine_mv TO mine DEFINER = CURRENT_USER SQL SECURITY DEFINER AS SELECT 1 AS n FROM dwd_log",
		},
	} {
		folder := harness.Warehouse{Dir: t.TempDir()}
		for path, text := range files {
			folder.Write(t, path, text)
		}
		db.Run(t, "migrate", "up", "--dir", folder.Dir, "--allow-drop").WantExit(t, 1, "would count twice")
		db.Want(t, 0, "SELECT count() FROM deduplication_windows WHERE batches = 0")
	}
}
