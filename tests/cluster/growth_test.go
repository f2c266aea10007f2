package cluster

import (
	"path/filepath"
	"slices"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

func TestGrowingFromOneNodeToThree(t *testing.T) {
	t.Parallel()
	c := harness.NewClusterOf(t, 3, sandbox.ClickHouseOptions{}, harness.Shards(1, 1)...)
	d := deployment{c, c.Nodes[0].Migrated(t), harness.NewWarehouse(t)}
	first, second := harness.Generate(1, 300), harness.Generate(2, 300)
	totals := harness.NewTotals(first...)
	d.Load(t, first...)
	d.Exec(t, "INSERT INTO setting_service_thresholds (app_code, service_name, apdex_ms) VALUES ('', '', 123)")
	d.Exec(t, "CREATE VIEW mine AS SELECT count() FROM dwd_trace_segment")
	loadMore := func(t *testing.T, newest int, segments []*traffic.Segment) {
		totals.Add(segments...)
		d.front(newest).Load(t, segments...)
		d.front(newest).WantExact(t, totals)
		d.local(newest).Want(t, "1\t123", "SELECT count() > 0, dictGet('service_thresholds', 'apdex_ms', ('', '')) FROM dwd_trace_segment")
	}

	harness.InTurn(t, "one node becomes the first of two shards", func(t *testing.T) {
		d.migrate(t, 1, "up", "migrate to-cluster")
		d.Exec(t, "CREATE MATERIALIZED VIEW by_hand TO topology_resends AS SELECT service AS reason FROM dwd_trace_segment")
		d.migrate(t, 1, "to-cluster", "nothing was changed", "by_hand is not in views/")
		d.Exec(t, "DROP VIEW by_hand")

		// A detached table is not seen, and keeps its name taken. So the move fails half way.
		d.Exec(t, "CREATE DATABASE "+d.local(0).Name)
		d.local(0).Exec(t, "CREATE TABLE ods_rejected (n UInt8) ENGINE = Log")
		d.local(0).Exec(t, "DETACH TABLE ods_rejected")
		d.migrate(t, 1, "to-cluster", "RENAME TABLE `ods_rejected`", "Loading is paused")
		d.Run(t, "migrate", "up").WantExit(t, 1, "half moved to a cluster")
		d.local(0).Exec(t, "ATTACH TABLE ods_rejected")
		d.local(0).Exec(t, "DROP TABLE ods_rejected SYNC")

		d.migrate(t, 0, "to-cluster")
		d.migrate(t, 0, "to-cluster", "nothing to do")
		d.Load(t, first...).WantExit(t, 0, "300 already loaded")
		loadMore(t, 1, second)
		d.Want(t, 600, "SELECT * FROM mine")
	})

	harness.InTurn(t, "a third shard is added", func(t *testing.T) {
		// As if the loader had never heard that every shard had the last batch.
		const restate = "INSERT INTO loader_attempts SELECT * REPLACE (? AS state, now64(6) AS recorded_at) FROM loader_attempts FINAL WHERE layout != ''"
		d.local(0).Exec(t, restate, "failed")
		d.local(0).Exec(t, "OPTIMIZE TABLE loader_attempts FINAL")
		c.Rearrange(t, harness.Shard{Weight: 1, Replicas: []int{2}}, harness.Shard{Weight: 1, Replicas: []int{0}}, harness.Shard{Weight: 1, Replicas: []int{1}})
		d.migrate(t, 1, "up", "nothing was changed", "list new shards last")
		c.Rearrange(t, harness.Shards(1, 1, 2)...)
		d.migrate(t, 0, "up")
		file := filepath.Join(t.TempDir(), "segments.pb")
		harness.Must(t, traffic.WriteDelimited(file, slices.Values(second)))
		d.Run(t, "load", file).WantExit(t, 1, "cannot be replayed", "weights 1:1,", "weights 1:1:2,")
		d.local(0).Exec(t, restate, "done")

		d.Want(t, 1, "SELECT count() FROM setting_components WHERE component_id = 1")
		loadMore(t, 2, harness.Generate(3, 300))
	})
}
