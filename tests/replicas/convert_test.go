package replicas

import (
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

// Converting a table drops its tokens, and ClickHouse's defaults would forget new ones after an hour.
func TestOneNodeBecomesTwoReplicas(t *testing.T) {
	t.Parallel()
	d := harness.NewDeployment(t, 2, sandbox.ClickHouseOptions{}, harness.ShardOf(0))
	d.SetMacros(t)
	d.MustRun(t, "migrate", "up", "--cluster", harness.ClusterName)
	local, segments := d.LocalOn(0), harness.Generate(1, 200)
	file := harness.WriteSegments(t, segments...)
	mend := local.BreakRollup(t)
	loader := d.Start(t, "load", file)
	loader.WaitLog(t, harness.BrokenRollupError)
	loader.Terminate(t).WantExit(t, 1, "interrupted")
	mend()

	d.Rearrange(t, harness.ShardOf(0, 1))
	d.OnAll("migrate", "up", "--cluster", harness.ClusterName).Run(t).WantExit(t, 1, "convert the tables first")
	conversion := harness.ReadPage(t, "docs/how-to/run-a-cluster.md").Section(t, "From plain tables to replicated ones").Replace(t, "obs_dw", d.Name)
	for _, statement := range local.Column(t, conversion.Statements()[0]) {
		local.Exec(t, statement)
	}
	d.MigrateUp(t)
	d.AwaitFetched(t, 1)
	d.MustRun(t, "load", file)

	d.WantEachExact(t, harness.NewTotals(segments...))
	for node := range d.Nodes {
		d.LocalOn(node).Want(t, "20000\t2592000", "SELECT DISTINCT parts, seconds FROM deduplication_windows")
	}
	d.OnAll("migrate", "status", "--cluster", harness.ClusterName).Run(t).WantExit(t, 0, "up to date")
	d.OnAll("check").Run(t).WantExit(t, 0)

	local.Exec(t, "ALTER TABLE dwd_trace_sql MODIFY SETTING replicated_deduplication_window_seconds = 3600")
	d.OnAll("check").Run(t).WantExit(t, 1, "replicated_deduplication_window_seconds = 2592000")

	local.Exec(t, "CREATE DATABASE copied ENGINE = Replicated('/copied', 'shard', 'replica')")
	local.Server.Database("copied").Run(t, "migrate", "up").WantExit(t, 1, "has the engine Replicated")
}
