// Package rebuild tests skyhouse rebuild through the built binary.
package rebuild

import (
	"slices"
	"strings"
	"testing"
	"time"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func TestMain(m *testing.M) {
	// Tests name days by their distance from today, which must not change under them.
	if left := time.Until(midnight(-1)); left < harness.Timeout {
		time.Sleep(left + time.Second)
	}
	harness.Main(m)
}

// midnight gives the start of the day, in UTC, that was some days ago.
func midnight(daysAgo int) time.Time {
	return time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -daysAgo)
}

func day(daysAgo int) string { return midnight(daysAgo).Format(time.DateOnly) }

// rebuildDay gives the arguments that rebuild one day of a table.
func rebuildDay(table string, daysAgo int, flags ...string) []string {
	return append([]string{"rebuild", table, "--from", day(daysAgo), "--to", day(daysAgo)}, flags...)
}

// generate spreads traffic over the days from one that was some days ago until now.
func generate(seed uint64, count, daysAgo int) []*traffic.Segment {
	from := midnight(daysAgo)
	return slices.Collect(traffic.Generate(traffic.Options{Seed: seed, Count: count, From: from, Period: time.Since(from)}))
}

// contents gives a digest of every column of a table, or of a rollup's view, that does not depend on merges.
func contents(t *testing.T, db *harness.Database, table string) string {
	t.Helper()
	from := strings.TrimSuffix(table, "_state")
	if table == "dwd_trace_topology" {
		from += " FINAL"
	}
	return db.Text(t, "SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM "+from)
}

// lastWrites gives the highest block number of each stored table but one. Any insert or swap raises it.
func lastWrites(t *testing.T, db *harness.Database, except string) string {
	t.Helper()
	return db.Text(t, `SELECT table, max(max_block_number) FROM system.parts
		WHERE database = currentDatabase() AND active AND match(table, '^(ods|dwd|dws)_') AND table NOT IN (?, 'dws_trace_hour_state') GROUP BY table ORDER BY table`, except)
}

func wantNoStaging(t *testing.T, db *harness.Database) {
	t.Helper()
	db.Want(t, "", "SELECT name FROM system.databases WHERE name = concat('skyhouse_rebuild_', currentDatabase())")
}
