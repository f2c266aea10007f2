package migrate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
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
			db.RollHours(t)
			db.WantHoursEqualMinutes(t)
			kafka.ProduceSegments(t, topic, segments[200:]...)
			db.MustRun(t, drain...).WantExit(t, 0, "replaying an unfinished batch")

			db.WantExact(t, harness.NewTotals(segments...))
			db.Run(t, "migrate", "up").WantExit(t, 0, "nothing to do")
			db.Run(t, "migrate", "status").WantExit(t, 0, "up to date")
			wantSchema(t, schemaOf(t, server.Migrated(t)), db)
		})
	}
}

// The first release's manual had people copy all the SQL, and number their migrations after ours.
func TestUpgradeOfAFullCopy(t *testing.T) {
	t.Parallel()
	server := harness.NewClickHouse(t, sandbox.ClickHouseOptions{Release: sandbox.Newest})
	p := project{server.Missing(t), harness.Warehouse{Dir: t.TempDir()}}
	first := func(args ...string) {
		t.Helper()
		command := p.Command(args...)
		command.Program = harness.ReleasedBinary(t, "1")
		command.Run(t).WantExit(t, 0)
	}
	first("init", p.Dir)
	p.Write(t, "migrations/0027_runs.up.sql", "CREATE TABLE runs ENGINE = MergeTree ORDER BY n AS SELECT 27 AS n")
	p.Write(t, "migrations/0100_more.up.sql", "INSERT INTO runs VALUES (100)")
	p.Edit(t, appView, "GROUP BY", "WHERE app_code != 'test'\nGROUP BY")
	p.Edit(t, "views/loader/running_attempts.sql", "CREATE VIEW", "-- Mine.\nCREATE VIEW")
	first("migrate", "up", "--dir", p.Dir)
	p.Remove(t, "views/incident/incident.sql")
	first("migrate", "up", "--dir", p.Dir, "--allow-drop")
	first("load", harness.WriteSegments(t, harness.Generate(4, 50)...))
	p.Write(t, "migrations/0101_pending.up.sql", "INSERT INTO runs VALUES (101)")

	// The steps that move the history are cut short, each time one later.
	p.succeeds(t, "plan", "Changed underneath views/loader/running_attempts.sql", "system.processes", "incident stays off")
	for done := 2; done <= 4; done++ {
		script := statements(p.succeeds(t, "plan").Stdout)
		at := slices.IndexFunc(script, func(statement string) bool { return strings.Contains(statement, "'own 100'") })
		for _, statement := range script[:at+done-1] {
			p.Exec(t, statement)
		}
	}
	p.succeeds(t, "up")
	p.Want(t, "[27,100,101]", "SELECT arraySort(groupArray(n)) FROM runs")
	p.succeeds(t, "status", fmt.Sprintf("built-in version %d, own version 101, up to date", harness.NewWarehouse(t).Version()))

	// Only what was theirs differs from a new database.
	fresh := schemaOf(t, server.Migrated(t))
	var theirs []string
	for _, definition := range schemaOf(t, p.Database) {
		if !slices.Contains(fresh, definition) {
			theirs = append(theirs, regexp.MustCompile(`[a-z]\w+`).FindString(definition))
		}
	}
	if want := []string{"dws_trace_app_min_mv", "running_attempts", "runs", "schema_own_migrations"}; !slices.Equal(theirs, want) {
		t.Errorf("these differ from a new database: %v, want %v", theirs, want)
	}
	p.Want(t, 0, "EXISTS VIEW incident")
}
