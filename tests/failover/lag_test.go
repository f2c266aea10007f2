// Package failover holds the one test of replicas that CI runs. Package replicas has the others.
package failover

import (
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

func TestMain(m *testing.M) { harness.Main(m) }

// With its fetches stopped, the second replica has the tokens of a batch and none of its rows.
func TestFailoverToALaggingReplica(t *testing.T) {
	t.Parallel()
	d := harness.NewDeployment(t, 2, sandbox.ClickHouseOptions{}, harness.ShardOf(0, 1))
	d.SetMacros(t)
	d.MigrateUp(t)
	kafka, totals := harness.SharedKafka(t), harness.NewTotals()
	topic := kafka.NewTopic(t, 2)

	var seed uint64
	// failOver lets a batch reach the first replica only, ends that replica, and lets the loader finish on the second.
	failOver := func(t *testing.T, stalledTable string, end func()) {
		seed++
		segments := harness.Generate(seed, 200)
		totals.Add(segments...)
		kafka.ProduceSegments(t, topic, segments...)
		d.LocalOn(1).Exec(t, "SYSTEM STOP FETCHES "+stalledTable)
		loader := d.OnAll("run", "--drain", "--brokers", kafka.Addr(), "--topic", topic, "--group", topic, "--workers", "1", "--insert-timeout", "10s").Start(t)
		d.LocalOn(1).WaitFor(t, 1, "SELECT count() > 0 FROM pending_fetches WHERE table = ?", stalledTable)
		end()
		d.FrontOn(1).WaitFor(t, 1, "SELECT length(live_replicas) FROM replica_state")
		if !loader.Running() {
			t.Fatalf("the loader told Kafka of a batch that only one replica had:\n%s", loader.Log())
		}
		d.LocalOn(1).Exec(t, "SYSTEM START FETCHES "+stalledTable)
		loader.Wait(t).WantExit(t, 0)
		d.LocalOn(1).WantExact(t, totals)
	}

	for _, table := range []string{"loader_attempts", "dws_trace_app_min_state"} {
		harness.InTurn(t, "it lags in "+table+", and the first comes back", func(t *testing.T) {
			failOver(t, table, d.Nodes[0].Kill)
			harness.Must(t, d.Nodes[0].Restart())
			d.WantEachExact(t, totals)
		})
	}

	harness.InTurn(t, "it lags in the landing table, and the first loses its disk", func(t *testing.T) {
		failOver(t, "ods_trace_segment", func() { d.LoseDisk(t, 0) })
		harness.Must(t, d.Nodes[0].Restart())
		d.MigrateUp(t)
		d.WantEachExact(t, totals)
		d.LocalOn(0).Want(t, "2\t2", "SELECT min(total_replicas), max(total_replicas) FROM system.replicas")
		d.LocalOn(0).Want(t, 1, "SELECT min(position(create_table_query, '{replica}') > 0) FROM system.tables WHERE engine LIKE 'Replicated%'")
	})

	harness.InTurn(t, "loading goes on with both", func(t *testing.T) {
		segments := harness.Generate(99, 100)
		totals.Add(segments...)
		d.Load(t, segments...)
		d.WantEachExact(t, totals)
		d.OnAll("check").Run(t).WantExit(t, 0)
	})
}
