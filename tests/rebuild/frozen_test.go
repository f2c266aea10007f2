package rebuild

import (
	"syscall"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// Each case waits for a hold to run out, so they run side by side.
func TestAFrozenCommandUndoesNoBatch(t *testing.T) {
	t.Parallel()
	const swap = "`dwd_trace_segment` REPLACE PARTITION"
	erase := []string{"erase", "fern@example.com", "--yes"}
	for name, c := range map[string]struct {
		args     []string
		frozenAt string
	}{
		"erase, with its swap on the way":    {erase, swap},
		"erase, before it sets the deadline": {erase, "SELECT groupUniqArray(toString(_partition_id))"},
		"rebuild, with its swap on the way":  {rebuildDay("dwd_trace_segment", 1), swap},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := harness.SharedClickHouse(t).Migrated(t)
			segments := []*traffic.Segment{order(1, 1).Endpoint("GET:/fern@example.com").Segment(), order(1, 2).Segment()}
			db.Load(t, segments[0])
			trap, dsn := db.TrapStatement(t, c.frozenAt)
			frozen := db.Start(t, append(c.args, "--clickhouse", dsn)...)
			trap.Wait(t)
			frozen.Signal(syscall.SIGSTOP)
			db.Load(t, segments[1]).WantExit(t, 0, "loading is held")
			trap.Release()
			frozen.Signal(syscall.SIGCONT)
			result := frozen.Wait(t)
			db.WantExact(t, harness.NewTotals(segments...))
			result.WantExit(t, 1, "ran out")
		})
	}
}
