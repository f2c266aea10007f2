package migrate

import (
	"slices"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

// TestUpgrade lets each released binary fill a database and leave a batch unfinished, and goes on with today's.
func TestUpgrade(t *testing.T) {
	t.Parallel()
	for _, format := range harness.ReleasedFormats(t) {
		t.Run("from format "+format, func(t *testing.T) {
			// The first release runs on no older server.
			kafka := harness.SharedKafka(t)
			server := harness.NewClickHouse(t, sandbox.ClickHouseOptions{Release: sandbox.Newest, OutboundBroker: kafka.Addr()})
			db, topic := server.Missing(t), kafka.NewTopic(t, 2)
			released := func(args ...string) harness.Command {
				command := db.Command(args...)
				command.Program = harness.ReleasedBinary(t, format)
				return command
			}
			drain := []string{"run", "--drain", "--brokers", kafka.Addr(), "--topic", topic, "--group", topic, "--workers", "1"}
			segments := slices.Collect(traffic.Generate(traffic.Options{Seed: 2, Count: 300}))

			released("migrate", "up").Run(t).WantExit(t, 0)
			kafka.ProduceSegments(t, topic, segments[:100]...)
			released(drain...).Run(t).WantExit(t, 0)
			kafka.ProduceSegments(t, topic, segments[100:200]...)
			mend := db.BreakRollup(t)
			loader := released(drain...).Start(t)
			loader.WaitLog(t, harness.BrokenRollupError)
			loader.Terminate(t)
			mend()
			db.Want(t, 1, "SELECT count() FROM unfinished_batches")

			db.MustRun(t, "migrate", "up")
			kafka.ProduceSegments(t, topic, segments[200:]...)
			db.MustRun(t, drain...).WantExit(t, 0, "replaying an unfinished batch")

			db.WantExact(t, harness.NewTotals(segments...))
			db.Run(t, "migrate", "up").WantExit(t, 0, "nothing to do")
			db.Run(t, "migrate", "status").WantExit(t, 0, "up to date")
			wantSchema(t, schemaOf(t, server.Migrated(t)), db)
		})
	}
}
