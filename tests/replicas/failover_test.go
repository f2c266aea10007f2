package replicas

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

var outboundTopics = []string{"trace-topology-ref", "trace-agg-minute"}

func TestTwoReplicasUnderLoad(t *testing.T) {
	t.Parallel()
	broker := harness.NewKafka(t)
	for _, topic := range outboundTopics {
		broker.CreateTopic(t, topic, 1)
	}
	d := harness.NewDeployment(t, 2, sandbox.ClickHouseOptions{OutboundBroker: broker.Addr()}, harness.ShardOf(0, 1))
	d.OnAll("doctor", "--cluster", harness.ClusterName, "--topic", "").Run(t).WantExit(t, 0, "ok    replay into an AggregatingMergeTree")
	folder := harness.NewWarehouse(t)
	for _, publisher := range []string{"topology", "rollup"} {
		folder.Edit(t, "views/publish/"+publisher+"_publisher.sql", "EVERY 30 SECOND", "EVERY 5 SECOND")
	}
	// They have a test of their own, and two cores are few for this one.
	folder.Write(t, "views/alerts/alert_judge.sql", "")
	folder.Write(t, "views/hours/hour_roller.sql", "")
	d.MigrateUp(t, "--dir", folder.Dir)
	load := d.StartSteadyLoad(t, "--insert-timeout", "15s", "--batch-wait", "2s", "--clickhouse", d.Cluster.DSN(d.Database))

	// wantPublished loads a new service, and waits for its edge and its minute on the topics.
	var marks []*traffic.Segment
	wantPublished := func(t *testing.T) (copies int) {
		t.Helper()
		app := fmt.Sprint("mark", len(marks))
		marks = append(marks, traffic.New(app+"::dc1::api").At(time.Now().Add(-10*time.Minute)).Segment())
		d.OnAll("load", harness.WriteSegments(t, marks[len(marks)-1]), "--insert-timeout", "15s").Run(t).WantExit(t, 0)
		harness.Eventually(t, func() error {
			copies = 0
			for i, text := range []string{`"target":"` + app, `"level":"app","app_code":"` + app} {
				found := 0
				for _, record := range broker.Read(t, outboundTopics[i]) {
					found += bytes.Count(record.Value, []byte(text))
				}
				if copies = max(copies, found); found == 0 {
					return fmt.Errorf("%s has nothing of %s", outboundTopics[i], app)
				}
			}
			return nil
		})
		return copies
	}
	wantOnePublisher := func(t *testing.T) {
		t.Helper()
		for node := range d.Nodes {
			d.FrontOn(node).WaitFor(t, 2, "SELECT length(live_replicas) FROM replica_state")
		}
		if copies := wantPublished(t); copies != 1 {
			t.Errorf("a message was sent %d times", copies)
		}
		const turn = "SELECT is_ours FROM publishing_turn"
		if d.FrontOn(0).Text(t, turn) == "true" && d.FrontOn(1).Text(t, turn) == "true" {
			t.Error("it is the turn of both replicas")
		}
	}

	harness.InTurn(t, "one replica publishes", wantOnePublisher)

	harness.InTurn(t, "a column is added and rebuilt", func(t *testing.T) {
		// It would fail if it ran on both replicas.
		folder.AddMigration(t, "ALTER TABLE dws_trace_app_min_state ADD COLUMN counted SimpleAggregateFunction(sum, UInt64)", "")
		folder.Edit(t, "views/rollup/dws_trace_app_min_mv.sql", "count() AS", "count() AS counted, count() AS")
		d.MigrateUp(t, "--dir", folder.Dir)
		d.OnAll("rebuild", "dws_trace_app_min", "--from", time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly), "--cluster", harness.ClusterName).Run(t).WantExit(t, 0)
		for node := range d.Nodes {
			d.LocalOn(node).Want(t, 1, "SELECT sum(counted) = sum(request_count) AND sum(counted) > 0 FROM dws_trace_app_min_state")
		}
	})

	for dead, survivor := range []int{1, 0} {
		harness.InTurn(t, fmt.Sprint("replica ", dead+1, " is killed"), func(t *testing.T) {
			d.Nodes[dead].Kill()
			d.FrontOn(survivor).WaitFor(t, 1, "SELECT quorum FROM loader_gate")
			d.LocalOn(survivor).WaitForMoreBatches(t)
			wantPublished(t)
			harness.Must(t, d.Nodes[dead].Restart())
			d.AwaitFetched(t, dead)
			d.LocalOn(dead).WaitForMoreBatches(t)
		})
	}

	harness.InTurn(t, "ZooKeeper is killed", func(t *testing.T) {
		d.ZooKeeper.Kill()
		d.LocalOn(0).WaitFor(t, 1, "SELECT max(is_readonly) FROM system.replicas")
		d.ZooKeeper.Start()
		d.LocalOn(0).WaitForMoreBatches(t)
		wantOnePublisher(t)
	})

	totals := load.Finish(t, d.Database)
	totals.Add(marks...)
	d.WantEachExact(t, totals)
	d.OnAll("check").Run(t).WantExit(t, 0)
	d.OnAll("migrate", "status", "--cluster", harness.ClusterName, "--dir", folder.Dir).Run(t).WantExit(t, 0, "up to date")
}

func TestTwoShardsOfTwoReplicas(t *testing.T) {
	d := harness.NewDeployment(t, 4, sandbox.ClickHouseOptions{}, harness.ShardOf(0, 1), harness.ShardOf(2, 3))
	d.MigrateUp(t)
	load := d.StartSteadyLoad(t, "--insert-timeout", "15s", "--batch-wait", "2s", "--clickhouse", d.Cluster.DSN(d.Database))
	for _, dead := range []int{0, 2} {
		d.Nodes[dead].Kill()
	}
	d.FrontOn(1).WaitFor(t, 1, "SELECT quorum FROM loader_gate")
	d.LocalOn(1).WaitForMoreBatches(t)
	d.LocalOn(1).WaitForMoreBatches(t)
	for _, dead := range []int{0, 2} {
		harness.Must(t, d.Nodes[dead].Restart())
		d.AwaitFetched(t, dead)
	}
	totals := load.Finish(t, d.Database)
	for node := range d.Nodes {
		d.AwaitFetched(t, node)
	}
	for node := range d.Nodes { // Each reads its own replica of its shard.
		d.FrontOn(node).WantExact(t, totals)
	}
}
