package publish

import (
	"testing"

	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

// Both databases have the same rows, so their messages are alike in all but who sent them.
func TestADatabaseConfirmsOnlyItsOwnMessages(t *testing.T) {
	t.Parallel()
	production := newPipeline(t, sandbox.ClickHouseOptions{})
	staging := pipeline{Database: production.Server.Database("obs_dw"), broker: production.broker}
	staging.MustRun(t, "migrate", "up")
	staging.schedule(t, "1 YEAR")
	const confirmed = "SELECT (SELECT count() FROM rollup_deliveries WHERE state = 'confirmed'), (SELECT uniqExact(source, target) FROM topology_deliveries WHERE confirmed_at > 0)"
	shared := order(minutesAgo(10)).Segment()
	production.Load(t, shared)
	production.publish(t)
	production.Want(t, "4\t1", confirmed)

	// Its reader has passed the other's messages once it has its own, which came later.
	staging.Load(t, traffic.New("other").At(minutesAgo(20)).Segment())
	staging.publish(t)
	staging.Want(t, "4\t1", confirmed)
	staging.Load(t, shared)
	staging.publish(t)
	staging.Want(t, "8\t2", confirmed)
	production.Want(t, "4\t1", confirmed)
	want(t, "the edges", []string{"0 -> other", "0 -> shop::dc1::orders", "0 -> shop::dc1::orders"}, production.edges(t))
}
