package cluster

import (
	"fmt"
	"regexp"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

func TestThreeShards(t *testing.T) {
	t.Parallel()
	c := harness.NewClusterOf(t, 3, sandbox.ClickHouseOptions{}, harness.Shards(1, 2, 3)...)
	d := deployment{c, c.Migrated(t), harness.NewWarehouse(t)}
	segments, shift := traffic.Capture()
	d.front(1).Load(t, segments...)

	harness.InTurn(t, "of three overlapping batches, the one with rows on the shards is finished", func(t *testing.T) {
		d.Exec(t, `INSERT INTO loader_attempts
			SELECT * EXCEPT shift REPLACE (
				loaded_at + toIntervalMillisecond(shift) AS loaded_at, 'failed' AS state, now64(6) AS recorded_at, started_at AS not_after
			)
			FROM (SELECT *, arrayJoin([-1, 0, 1]) AS shift FROM loader_attempts WHERE state = 'done')
			SETTINGS distributed_foreground_insert = 1`)
		d.Want(t, 3, "SELECT count() FROM unfinished_batches")
		d.front(2).Load(t, segments...)
		d.Want(t, "abandoned\ndone\nabandoned", "SELECT outcome FROM loader_batches ORDER BY loaded_at")
		// The filter must reach the indexes of the shards.
		d.Want(t, 0, "SELECT sum(records) FROM landed_counts WHERE loaded_at = fromUnixTimestamp64Milli(toInt64(?)) AND batch_id = '' SETTINGS max_rows_to_read = 100",
			d.Int(t, "SELECT toUnixTimestamp64Milli(min(loaded_at)) FROM loader_batches"))
	})

	harness.InTurn(t, "every node gives the rows of the capture", func(t *testing.T) {
		for node := range c.Nodes {
			d.front(node).WantCapture(t, shift)
		}
	})

	harness.InTurn(t, "every view can be read", func(t *testing.T) {
		for _, view := range harness.Some(t, d.Column(t, `SELECT name FROM system.tables WHERE database = currentDatabase()
			AND engine = 'View' AND empty(parameterized_view_parameters) AND NOT match(name, '^(check|status)_')`)) {
			d.front(2).Exec(t, "SELECT * FROM "+view+" FORMAT Null")
		}
	})

	harness.InTurn(t, "traces stay whole and follow the weights", func(t *testing.T) {
		traces, onShards := d.Int(t, "SELECT uniqExact(trace_id) FROM dwd_trace_segment"), 0
		for node := range c.Nodes {
			own := d.local(node).Int(t, "SELECT uniqExact(trace_id) FROM dwd_trace_segment")
			if share := traces * (node + 1) / 6; own < share*8/10 || own > share*12/10 {
				t.Errorf("shard %d has %d of %d traces, want about %d", node+1, own, traces, share)
			}
			onShards += own
		}
		if onShards != traces {
			t.Errorf("%d traces are in %d pieces", traces, onShards)
		}
	})

	harness.InTurn(t, "status and check see all shards", func(t *testing.T) {
		status := d.front(2).MustRun(t, "status").Stdout
		if !regexp.MustCompile(fmt.Sprintf(`dwd_trace_segment +%d `, len(segments))).MatchString(status) {
			t.Errorf("status does not count %d segments:\n%s", len(segments), status)
		}
		d.local(2).Exec(t, "TRUNCATE TABLE dws_trace_service_min_state")
		d.Run(t, "check").WantExit(t, 1, "FOUND  check_rollups_against_detail", "dws_trace_service_min_state", "skyhouse: 1 of ")
	})

	harness.InTurn(t, "a setting reaches every node", func(t *testing.T) {
		d.front(2).Exec(t, "INSERT INTO setting_service_thresholds (app_code, service_name, timeout_ms) VALUES ('late', '', 5)")
		var late []*traffic.Segment
		for range 60 {
			late = append(late, traffic.New("late::dc1::api").Latency(50).Segment())
		}
		d.WaitFor(t, 1, "SELECT count() FROM setting_service_thresholds")
		for node := range c.Nodes {
			// A full server does this every few seconds, and the embedded build never.
			d.local(node).Exec(t, "SYSTEM RELOAD DICTIONARY service_thresholds")
		}
		d.Load(t, late...)
		d.Want(t, 60, "SELECT sum(timeout_count) FROM dws_trace_app_min WHERE app_code = 'late'")
	})

	harness.InTurn(t, "the flag cannot be forgotten", func(t *testing.T) {
		d.Run(t, "migrate", "up").WantExit(t, 1, "add --cluster "+harness.ClusterName)
		d.local(1).Run(t, "migrate", "up").WantExit(t, 1, "is one node's part of "+d.Name)
	})

	third := c.Nodes[2]
	harness.InTurn(t, "a node that was down catches up", func(t *testing.T) {
		third.Kill()
		d.migrate(t, 1, "status", "(shard 2, replica 1): built-in version", third.NativeAddr()+" (shard 3, replica 1): down")
		d.Write(t, "views/mine.sql", "CREATE VIEW mine AS SELECT 1")
		d.migrate(t, 1, "up", "but not on "+third.NativeAddr())
		d.front(1).Want(t, 1, "SELECT * FROM mine")

		d.AddMigration(t, "ALTER TABLE dwd_trace_sql ADD COLUMN IF NOT EXISTS extra UInt8 DEFAULT 7", "ALTER TABLE dwd_trace_sql DROP COLUMN IF EXISTS extra")
		d.migrate(t, 1, "up", "nothing was changed", "this change needs every node")
		harness.Must(t, third.Restart())
		d.migrate(t, 0, "up")
		d.front(2).Want(t, "1\t7", "SELECT (SELECT * FROM mine), min(extra) FROM dwd_trace_sql")
	})

	harness.InTurn(t, "a run that fails on one node goes on", func(t *testing.T) {
		d.local(1).Exec(t, "INSERT INTO rebuilds (table) VALUES ('in the way')")
		d.AddMigration(t, "CREATE TABLE IF NOT EXISTS notes (n UInt8) ENGINE = MergeTree ORDER BY n", "DROP TABLE IF EXISTS notes")
		d.AddMigration(t, "INSERT INTO notes SELECT toUInt8(table) FROM rebuilds", "")
		d.migrate(t, 1, "up", "on "+c.Nodes[1].NativeAddr(), "Loading is paused")
		d.migrate(t, 0, "status", "(dirty)")
		d.front(2).Want(t, 1, "SELECT paused FROM loader_gate")
		d.local(1).Exec(t, "TRUNCATE TABLE rebuilds")
		d.migrate(t, 0, "up")
		d.front(2).Want(t, "0\t0", "SELECT paused, (SELECT count() FROM notes) FROM loader_gate")
	})

	harness.InTurn(t, "down and force reach every node", func(t *testing.T) {
		d.migrate(t, 0, "down 3 --allow-drop")
		undoneAt := d.local(0).Int(t, "SELECT max(sequence) FROM schema_own_migrations")
		for node := range c.Nodes {
			d.front(node).Want(t, 0, "SELECT count() FROM system.columns WHERE startsWith(database, currentDatabase()) AND (table = 'notes' OR name = 'extra')")
		}
		d.Want(t, 0, "SELECT paused FROM loader_gate")
		d.migrate(t, 0, fmt.Sprint("force ", d.Version()))
		for node := range c.Nodes {
			d.local(node).Want(t, 1, "SELECT count() > 0 FROM schema_own_migrations WHERE version = ? AND NOT dirty AND sequence > ?", d.Version(), undoneAt)
		}
	})
}
