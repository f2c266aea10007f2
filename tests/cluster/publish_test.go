package cluster

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

const (
	edgeTopic   = "trace-topology-ref"
	rollupTopic = "trace-agg-minute"
)

var publishers = []string{"topology_publisher", "rollup_publisher"}

func TestPublishingOnceForTheCluster(t *testing.T) {
	t.Parallel()
	broker := harness.NewKafka(t)
	broker.CreateTopic(t, edgeTopic, 1)
	broker.CreateTopic(t, rollupTopic, 1)
	c := harness.NewCluster(t, 2, sandbox.ClickHouseOptions{OutboundBroker: broker.Addr()})
	d := deployment{c, c.Nodes[0].Migrated(t), harness.NewWarehouse(t)}
	for _, view := range publishers {
		d.Exec(t, "ALTER TABLE "+view+" MODIFY REFRESH EVERY 1 YEAR APPEND")
	}
	d.migrate(t, 0, "to-cluster")

	minute := time.Now().Truncate(time.Minute).Add(-10 * time.Minute)
	want := map[string]int{}
	loadAndPublish := func(node int, app string) {
		t.Helper()
		var segments []*traffic.Segment
		for range 40 {
			segments = append(segments, traffic.New(app+"::dc1::api").At(minute).Segment())
		}
		d.Load(t, segments...)
		d.Want(t, 2, "SELECT uniqExact(_shard_num) FROM dwd_trace_segment WHERE app_code = ?", app)
		publish(t, d.front(node))

		want["0 -> "+app+"::dc1::api"] = 1
		for _, level := range []string{"endpoint", "instance", "service", "app"} {
			want[level+" of "+app+": 40 requests"] = 1
		}
		if diff := cmp.Diff(want, published(t, broker)); diff != "" {
			t.Errorf("copies of each message (-want +got):\n%s", diff)
		}
	}
	loadAndPublish(0, "before")

	second := c.Nodes[1].NativeAddr()
	d.migrate(t, 0, "up --publisher "+second)
	d.migrate(t, 0, "up", "nothing to do")
	d.migrate(t, 0, "status", "up to date\n", second+" (shard 2, replica 1): built-in version", "publishes", "runs EVERY 1 YEAR")
	d.Want(t, 0, "SELECT count() FROM system.tables WHERE engine = 'Kafka' OR name IN ('topology_publisher', 'rollup_publisher')")
	d.Want(t, 2, "SELECT count() FROM publisher_runs")
	loadAndPublish(1, "after")
}

// publish runs the publishers until all is confirmed.
func publish(t *testing.T, db *harness.Database) {
	t.Helper()
	db.WaitFor(t, 1, "SELECT settled_through >= (SELECT max(changed_at) FROM rollup_minutes) FROM loading_progress")
	harness.Eventually(t, func() error {
		for _, view := range publishers {
			db.Exec(t, "SYSTEM REFRESH VIEW "+view)
			db.Exec(t, "SYSTEM WAIT VIEW "+view)
		}
		if left := db.Int(t, "SELECT (SELECT count() FROM unpublished_edges) + (SELECT count() FROM unpublished_minutes)"); left > 0 {
			db.WaitFor(t, 1, "SELECT uniqExactIf(key_hash, state = 'sent') = uniqExactIf(key_hash, state = 'confirmed') FROM rollup_deliveries")
			return fmt.Errorf("%d edges and minutes are unpublished", left)
		}
		return nil
	})
}

// published counts the copies of each edge and rollup row.
func published(t *testing.T, broker *harness.Kafka) map[string]int {
	copies := map[string]int{}
	for _, record := range broker.Read(t, edgeTopic) {
		var edges []struct{ Source, Target string }
		harness.Must(t, json.Unmarshal(record.Value, &edges))
		for _, edge := range edges {
			copies[edge.Source+" -> "+edge.Target]++
		}
	}
	for _, record := range broker.Read(t, rollupTopic) {
		var row struct {
			Level string
			App   string `json:"app_code"`
			Count int    `json:"request_count"`
		}
		harness.Must(t, json.Unmarshal(record.Value, &row))
		copies[fmt.Sprintf("%s of %s: %d requests", row.Level, row.App, row.Count)]++
	}
	return copies
}
