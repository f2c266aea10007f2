package releases

import (
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

// The newer server no longer knows the tokens that the older one stored.
func TestClickHouseIsUpgradedWithUnfinishedBatches(t *testing.T) {
	t.Parallel()
	server := harness.NewClickHouse(t, sandbox.ClickHouseOptions{Release: sandbox.Oldest})
	db, kafka, totals := server.Migrated(t), harness.SharedKafka(t), harness.NewTotals()
	proxy := server.Proxy(t, nil)
	var seed uint64
	var drains [][]string
	start := func(flags ...string) *harness.Process {
		seed++
		segments, topic := harness.Generate(seed, 200), kafka.NewTopic(t, 2)
		totals.Add(segments...)
		kafka.ProduceSegments(t, topic, segments...)
		drains = append(drains, []string{"run", "--drain", "--brokers", kafka.Addr(), "--topic", topic, "--group", topic,
			"--workers", "1", "--session-timeout", "3s", "--insert-timeout", "8s", "--batch-wait", "1h"})
		return db.Start(t, append(flags, drains[len(drains)-1]...)...)
	}
	start().Wait(t).WantExit(t, 0)
	// One batch has reached no table, one all, and one some.
	for _, step := range []harness.Step{harness.InsertRequest, harness.InsertAnswer} {
		trap := proxy.Trap(step)
		loader := start("--clickhouse", "clickhouse://"+proxy.Addr()+"/"+db.Name)
		trap.Wait(t)
		loader.Kill()
		trap.Cut()
	}
	mend := db.BreakRollup(t)
	loader := start()
	loader.WaitLog(t, harness.BrokenRollupError)
	loader.Terminate(t).WantExit(t, 1, "stopped before all was loaded")
	mend()
	db.Want(t, 3, "SELECT count() FROM unfinished_batches")

	server.Stop()
	server.Release = sandbox.Newest
	harness.Must(t, server.Restart())
	db.Want(t, 1, "SELECT startsWith(version(), ?)", string(sandbox.Newest))
	for _, drain := range drains {
		db.MustRun(t, drain...)
	}
	db.WantExact(t, totals)

	db.MustRun(t, "migrate", "up")
	start().Wait(t).WantExit(t, 0)
	db.WantExact(t, totals)
	db.MustRun(t, "check")
	db.Run(t, "migrate", "status").WantExit(t, 0, "up to date")
}
