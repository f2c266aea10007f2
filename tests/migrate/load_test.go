package migrate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

const appView = "views/rollup/dws_trace_app_min_mv.sql"

func TestReplayAcrossViewChangesAndRestarts(t *testing.T) {
	t.Parallel()
	server := harness.NewClickHouse(t, sandbox.ClickHouseOptions{})
	p := project{server.Migrated(t), harness.NewWarehouse(t)}
	// The first is in one view. The second replaces a Null table, and the third is inlined wherever it is used.
	change := func(from, to string) {
		p.Edit(t, appView, from, to)
		p.Edit(t, "views/parse/parsed_segments.sql", "CREATE TABLE", "-- Changed.\nCREATE TABLE")
		p.Edit(t, "views/functions/skyhouse_duration_ms.sql", "toInt32(", "toInt32(0 + ")
		p.succeeds(t, "up")
	}
	segments := slices.Collect(traffic.Generate(traffic.Options{Seed: 1, Count: 200}))
	change("count() AS", "count() + 0 AS")
	p.Load(t, segments...)
	// As if the loader had never heard that every table had the batch.
	p.Exec(t, "INSERT INTO loader_attempts SELECT * REPLACE ('failed' AS state, now64(6) AS recorded_at) FROM loader_attempts FINAL")
	p.Exec(t, "OPTIMIZE TABLE loader_attempts FINAL")

	harness.Must(t, server.Restart())
	change("+ 0 AS", "* 1 AS")
	harness.Must(t, server.Restart())
	p.Load(t, segments...)
	p.Want(t, "done\t2", "SELECT outcome, attempts FROM loader_batches")
	p.WantExact(t, harness.NewTotals(segments...))
}

func TestChangesUnderSteadyLoad(t *testing.T) {
	t.Parallel()
	p := project{harness.SharedClickHouse(t).Migrated(t), harness.NewWarehouse(t)}
	load := p.StartSteadyLoad(t, "--batch-wait", "1500ms")

	original := p.Read(t, appView)
	for i := range 10 {
		p.Write(t, appView, strings.Replace(original, "GROUP BY", fmt.Sprintf("WHERE latency > -1 - %d\nGROUP BY", i), 1))
		p.succeeds(t, "up", "replaced: 1,")
		if i%3 == 0 {
			p.WaitForMoreBatches(t)
		}
	}

	p.AddMigration(t, "ALTER TABLE dws_trace_app_min_state ADD COLUMN IF NOT EXISTS counted SimpleAggregateFunction(sum, UInt64)",
		"ALTER TABLE dws_trace_app_min_state DROP COLUMN IF EXISTS counted")
	counting := strings.Replace(original, "count() AS", "count() AS counted, count() AS", 1)
	for _, step := range []struct{ view, command string }{{counting, "up"}, {original, "up"}, {original, "down 1 --allow-drop"}, {counting, "up"}} {
		p.Write(t, appView, step.view)
		p.succeeds(t, step.command)
		p.WaitForMoreBatches(t)
	}
	p.WaitForMoreBatches(t)

	p.WantExact(t, load.Finish(t, p.Database))
	p.Want(t, 1, "SELECT sum(counted) BETWEEN 1 AND sum(request_count) - 1 FROM dws_trace_app_min_state")
	if log := load.Loader.Log(); !strings.Contains(log, "loading is held") || strings.Contains(log, "retrying") {
		t.Errorf("the loader must have met a hold, and no failure:\n%s", log)
	}
}
