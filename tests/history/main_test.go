// Package history tests what is computed on a schedule from the minutes: hour rollups, alerts and objectives.
package history

import (
	"testing"
	"time"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

func TestMain(m *testing.M) { harness.Main(m) }

// onEachLayout runs a test on one server, and as the subtest Cluster on two shards.
func onEachLayout(t *testing.T, test func(t *testing.T, db *harness.Database, flags ...string)) {
	t.Parallel()
	t.Run("one node", func(t *testing.T) { test(t, harness.SharedClickHouse(t).Migrated(t)) })
	t.Run("Cluster", func(t *testing.T) {
		test(t, harness.NewCluster(t, 2, sandbox.ClickHouseOptions{}).Migrated(t), "--cluster", harness.ClusterName)
	})
}

// steady gives a service some segments in each of some minutes. edit may change each, given the number of its minute.
func steady(service string, from time.Time, minutes, perMinute int, edit func(b traffic.Builder, minute, i int)) (segments []*traffic.Segment) {
	for minute := range minutes {
		for i := range perMinute {
			b := traffic.New(service).At(from.Add(time.Duration(minute)*time.Minute + time.Duration(i)*time.Millisecond))
			if edit != nil {
				edit(b, minute, i)
			}
			segments = append(segments, b.Segment())
		}
	}
	return segments
}
