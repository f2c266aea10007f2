// Package e2e tests the built binary against real ClickHouse and a Kafka broker.
package e2e

import (
	"testing"

	"skyhouse/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var reused *harness.Database

// emptyWarehouse gives the one migrated database that tests take turns with. They must not be parallel.
func emptyWarehouse(t *testing.T) *harness.Database {
	t.Helper()
	if reused == nil {
		db := harness.SharedClickHouse(t).Database("reused")
		db.MustRun(t, "migrate", "up")
		db.StopSchedules()
		reused = db
	}
	reused.Truncate(t)
	return reused
}
