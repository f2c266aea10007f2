package replicas

import (
	"testing"
	"time"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

func TestHoursAlertsAndErasureOnReplicas(t *testing.T) {
	d := harness.NewDeployment(t, 2, sandbox.ClickHouseOptions{}, harness.ShardOf(0, 1))
	d.MigrateUp(t)
	var segments []*traffic.Segment
	for age := range 5 {
		segments = append(segments, traffic.New("orders").At(time.Now().Add(-time.Duration(age)*time.Minute)).Endpoint("/fernleaf").Failed().SQL("SELECT 1", 5).Segment())
	}
	d.OnAll("load", harness.WriteSegments(t, segments...)).Run(t).WantExit(t, 0)
	first := 0
	if d.FrontOn(0).Text(t, "SELECT toUInt8(is_ours) FROM publishing_turn") != "1" {
		first = 1
	}
	d.FrontOn(first).RollHours(t)
	d.FrontOn(first).Refresh(t, "alert_judge")

	t.Log("a query keeps an old part past the swap, in a table that would not clean up by itself for an hour")
	reader := d.LocalOn(1)
	reader.Exec(t, "ALTER TABLE dwd_trace_segment MODIFY SETTING cleanup_delay_period = 3600, max_cleanup_delay_period = 3600")
	const longQuery = "SELECT latency FROM dwd_trace_segment UNION ALL SELECT sleep(1) FROM system.numbers SETTINGS max_block_size = 1"
	go func() { _, _ = reader.TryText(longQuery) }() // It ends by being killed.
	reader.WaitFor(t, 1, "SELECT count() FROM system.processes WHERE startsWith(query, ?)", longQuery)
	erasure := d.OnAll("erase", "fernleaf", "--yes").Start(t)
	erasure.WaitLog(t, "waiting for ClickHouse to delete the old parts")
	reader.Exec(t, "KILL QUERY WHERE startsWith(query, ?) SYNC", longQuery)
	erasure.Wait(t).WantExit(t, 0, "No table holds it")
	for node := range d.Nodes {
		d.AwaitFetched(t, node)
		d.LocalOn(node).WantHoursEqualMinutes(t)
		d.LocalOn(node).Want(t, "['/***']\t5", "SELECT groupUniqArray(endpoint_name), sum(request_count) FROM dws_trace_endpoint_hour")
		// On a slow machine the load is five minutes old by now, which rightly raises the loader's alert.
		d.LocalOn(node).Want(t, "service_sla\torders", "SELECT rule, name FROM alerts WHERE scope != 'loader'")
	}

	t.Log("the other replica takes over")
	d.Nodes[first].Kill()
	survivor := d.FrontOn(1 - first)
	survivor.WaitFor(t, 1, "SELECT toUInt8(is_ours) FROM publishing_turn")
	survivor.Load(t, traffic.New("late").At(time.Now().Add(-3*time.Hour)).Segment())
	survivor.Exec(t, "INSERT INTO setting_alert_rules (rule, scope, measure, threshold, enabled) VALUES ('service_sla', 'service', 'error_percent', 20, false)")
	survivor.RollHours(t)
	survivor.WantHoursEqualMinutes(t)
	survivor.Refresh(t, "alert_judge")
	survivor.Want(t, "0", "SELECT countIf(until IS NULL) FROM alert_history WHERE rule = 'service_sla'")
}
