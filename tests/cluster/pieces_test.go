package cluster

import (
	"path/filepath"
	"slices"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

// The front table passes each piece of a batch on at once, so every shard must join its own.
func TestBatchInPieces(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, 3, sandbox.ClickHouseOptions{})
	d := deployment{Cluster: c, Database: c.Migrated(t)}
	proxy, totals := c.Nodes[0].Proxy(t, nil), harness.NewTotals()
	const countInserts = "SELECT count() FROM system.processes WHERE query LIKE 'INSERT INTO%ods_trace_segment%'"

	var seed uint64
	stallAt := func(t *testing.T, at harness.Step) (file string, loader *harness.Process, trap *harness.Trap) {
		seed++
		segments := harness.Generate(seed, 3000)
		totals.Add(segments...)
		file = filepath.Join(t.TempDir(), "segments.pb")
		harness.Must(t, traffic.WriteDelimited(file, slices.Values(segments)))
		trap = proxy.Trap(at)
		loader = d.Start(t, "load", file, "--clickhouse", "clickhouse://"+proxy.Addr()+"/"+d.Name)
		trap.Wait(t)
		return file, loader, trap
	}

	harness.InTurn(t, "the loader dies between two pieces", func(t *testing.T) {
		file, loader, trap := stallAt(t, harness.InsertPiece)
		d.local(1).WaitFor(t, 1, countInserts+" AND written_rows > 0")
		loader.Kill()
		trap.Cut()
		for node := range c.Nodes {
			d.local(node).WaitFor(t, 0, countInserts)
		}
		d.Want(t, 0, "SELECT count() FROM ods_trace_segment")
		d.MustRun(t, "load", file)
		d.WantExact(t, totals)
	})

	harness.InTurn(t, "a shard dies between two pieces", func(t *testing.T) {
		_, loader, trap := stallAt(t, harness.InsertPiece)
		d.local(1).WaitFor(t, 1, countInserts+" AND written_rows > 0")
		c.Nodes[1].Kill()
		trap.Release()
		loader.WaitLog(t, "retrying")
		harness.Must(t, c.Nodes[1].Restart())
		loader.Wait(t).WantExit(t, 0)
		d.WantExact(t, totals)
	})

	harness.InTurn(t, "the replay comes over HTTP, through the other node", func(t *testing.T) {
		file, loader, trap := stallAt(t, harness.InsertAnswer)
		loader.Kill()
		trap.Cut()
		d.WantExact(t, totals)
		d.MustRun(t, "load", file, "--clickhouse", d.front(1).HTTPDSN())
		d.Want(t, 0, "SELECT count() FROM unfinished_batches")
		d.WantExact(t, totals)
	})
}
