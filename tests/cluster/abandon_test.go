package cluster

import (
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

func TestAbandonLosesNothingThatKafkaHas(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, 2, sandbox.ClickHouseOptions{})
	db, kafka := c.Migrated(t), harness.SharedKafka(t)
	topic, segments := kafka.NewTopic(t, 1), harness.Generate(1, 200)
	kafka.ProduceSegments(t, topic, segments...)
	run := db.Command("run", "--drain", "--brokers", kafka.Addr(), "--topic", topic, "--insert-timeout", "5s", "--session-timeout", "3s")

	// The first shard takes its half of the batch. The second refuses its own.
	first, second := c.Local(db, 0), c.Local(db, 1)
	second.Exec(t, "ALTER TABLE ods_trace_segment ADD CONSTRAINT refuses CHECK 0")
	loader := run.Start(t)
	first.WaitFor(t, 1, "SELECT count() > 0 FROM ods_trace_segment")
	loader.Kill()
	db.WaitFor(t, 0, "SELECT count() FROM running_attempts")
	second.Exec(t, "ALTER TABLE ods_trace_segment DROP CONSTRAINT refuses")
	second.Want(t, 0, "SELECT count() FROM ods_trace_segment")

	// With other weights, a replay would send records to a shard that does not know them.
	c.Rearrange(t, harness.Shards(1, 2)...)
	// These failed while a node was down, and the embedded server reloads no dictionary by itself.
	db.Exec(t, "SYSTEM RELOAD DICTIONARIES")
	db.Refresh(t, "alert_judge")
	db.Refresh(t, "hour_roller")
	db.Refresh(t, "rejection_tallier")
	batch := db.Scalar(t, "SELECT batch_id FROM unfinished_batches")
	run.Run(t).WantExit(t, 1, "skyhouse abandon "+batch)
	db.MustRun(t, "abandon", batch).WantExit(t, 0, "adds the rest")
	run.Run(t).WantExit(t, 0)
	db.MustRun(t, "check", "--repair")
	db.WantExact(t, harness.NewTotals(segments...))
}
