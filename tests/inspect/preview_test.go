package inspect

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

type row = map[string]any

// serverState is all that a preview could leave behind or change.
const serverState = `
	SELECT name FROM system.databases
	UNION ALL SELECT create_query FROM system.functions WHERE origin = 'SQLUserDefined'
	UNION ALL SELECT create_table_query FROM system.tables WHERE database NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA')
	UNION ALL SELECT concat(database, '.', table, ' ', toString(sum(rows))) FROM system.parts
		WHERE active AND database != 'system' AND (database != currentDatabase() OR match(table, '^(ods|dwd|dws|loader)_')) GROUP BY database, table`

func testPreview(t *testing.T, db *harness.Database) {
	db.Exec(t, "INSERT INTO setting_environments (name) VALUES ('blue')")
	db.Exec(t, "CREATE TABLE my_slowest (service String, ms AggregateFunction(max, Int32)) ENGINE = AggregatingMergeTree ORDER BY service SETTINGS non_replicated_deduplication_window = 20000")
	db.Exec(t, "CREATE MATERIALIZED VIEW my_slowest_mv TO my_slowest AS SELECT service, maxState(latency) AS ms FROM dwd_trace_segment GROUP BY service")
	other := db.Server.Empty(t)
	other.Exec(t, "CREATE TABLE copies (trace_id String) ENGINE = MergeTree ORDER BY trace_id SETTINGS non_replicated_deduplication_window = 20000")
	db.Exec(t, "CREATE MATERIALIZED VIEW my_copies_mv TO "+other.Name+".copies AS SELECT trace_id FROM dwd_trace_segment")
	defer db.Exec(t, "DROP VIEW my_copies_mv")

	state := func() []string { return slices.Sorted(slices.Values(db.Column(t, "SELECT * FROM ("+serverState+")"))) }
	before := state()
	// run checks after each case that the server is as it was.
	run := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			test(t)
			if diff := cmp.Diff(before, state()); diff != "" {
				t.Errorf("the server changed (-before +after):\n%s", diff)
			}
		})
	}
	longAgo := time.Date(2019, 5, 6, 7, 8, 9, 0, time.UTC)
	old := traffic.New("shop::blue_dc1::orders").Endpoint("GET:/a\x1b[2J\nb").SQL("SELECT 7", 3).Latency(700).At(longAgo).Segment()

	run("samples of any age, with the settings and views of the database", func(t *testing.T) {
		file := segmentFile(t, old, traffic.New("pay::billing").Segment(), traffic.New("").Segment())
		result := db.MustRun(t, "preview", file, "--output", "json").WantExit(t, 0, "1 of 3 records are older", "my_copies_mv is left out")
		rows := parseRows(t, result.Stdout)
		wantValues(t, rows["dwd_trace_segment"], "environment", "blue", "")
		wantValues(t, rows["dwd_trace_sql"], "start_time", "2019-05-06 07:08:09.000")
		wantValues(t, rows["dws_trace_sql_min"], "sql_statement", "SELECT ?")
		wantValues(t, rows["dws_trace_app_min"], "avg_used_time", "700", "10")
		wantValues(t, rows["my_slowest"], "ms", "10", "700")
		wantValues(t, rows["ods_rejected"], "reason", "no_service")
	})

	folder := harness.NewWarehouse(t)
	folder.Write(t, "views/functions/skyhouse_app_code.sql", "\uFEFFCREATE FUNCTION skyhouse_app_code AS (service) ->\r\n  upper(left(service, 2));\r\n")
	folder.AddMigration(t, "ALTER TABLE dwd_trace_segment ADD COLUMN IF NOT EXISTS tier String DEFAULT if(latency > 500, 'slow', 'fast')", "ALTER TABLE dwd_trace_segment DROP COLUMN IF EXISTS tier")

	run("a folder, as text", func(t *testing.T) {
		result := db.MustRun(t, "preview", segmentFile(t, old, old), "--dir", folder.Dir, "--table", "dwd_trace_segment", "--rows", "1")
		wantLines(t, result.Stdout, "== dwd_trace_segment: 2 rows, 1 shown", "app_code SH", "tier slow", "environment blue", `endpoint_name GET:/a\x1b[2J\nb`)
	})

	run("interrupted", func(t *testing.T) {
		process := db.Start(t, "preview", segmentFile(t, old), "--dir", folder.Dir)
		db.WaitFor(t, 1, "SELECT count() > 0 FROM system.databases WHERE startsWith(name, 'skyhouse_scratch_')")
		process.Signal(os.Interrupt)
		// On a fast machine it may have ended first.
		if result := process.Wait(t); result.ExitCode != 0 {
			result.WantExit(t, 1, "interrupted")
		}
	})

	run("logs, over HTTP, after a killed preview", func(t *testing.T) {
		const leftover = "skyhouse_scratch_1000000000_abcdefgh"
		db.Exec(t, "CREATE DATABASE "+leftover)
		command := harness.Command{
			Args:  []string{"preview", "-", "--type", "log", "--format", "json", "--output", "json", "--clickhouse", db.HTTPDSN()},
			Stdin: strings.NewReader(`{"timestamp": 1618161813371, "service": "orders", "body": {"text": {"text": "hello"}}}`),
		}
		rows := parseRows(t, command.Run(t).WantExit(t, 0).Stdout)
		wantValues(t, rows["dwd_log"], "time", "2021-04-11 17:23:33.371")
		wantValues(t, rows["dwd_log"], "body", "hello")
	})

	run("mistakes", func(t *testing.T) {
		file := segmentFile(t, old)
		db.Run(t, "preview", file, "--table", "dwd_log").WantExit(t, 1, "--table dwd_log is not filled from ods_trace_segment", "dwd_trace_sql")
		db.Run(t, "preview", harness.WriteFile(t, "none.json", []byte("[]"))).WantExit(t, 1, "holds no records")
		db.Run(t, "preview", harness.WriteFile(t, "many.jsonl", []byte(strings.Repeat("{}\n", 100_001)))).WantExit(t, 1, "more than the 100000 records")
		folder.Write(t, "views/wrong_mv.sql", "CREATE MATERIALIZED VIEW wrong_mv TO dwd_log AS SELECT skyhouse_app_code(nonesuch) AS body FROM ods_log")
		db.Run(t, "preview", file, "--dir", folder.Dir, "--type", "log").WantExit(t, 1, "views/wrong_mv.sql", "nonesuch")
	})

	t.Run("loading gives the same rows", func(t *testing.T) {
		db.Exec(t, "SYSTEM RELOAD DICTIONARY environments")
		file := segmentFile(t, slices.Collect(traffic.Generate(traffic.Options{Seed: 2, Count: 50}))...)
		previewed := previewRows(t, db, file, "--rows", "0")
		db.MustRun(t, "load", file)
		for _, table := range []string{
			"dwd_trace_segment", "dwd_trace_sql", "dwd_trace_topology",
			"dws_trace_endpoint_min", "dws_trace_instance_min", "dws_trace_service_min", "dws_trace_app_min", "dws_trace_sql_min",
		} {
			loaded := db.Text(t, "SELECT * FROM "+table+` SETTINGS asterisk_include_alias_columns = 1, asterisk_include_materialized_columns = 1,
				output_format_json_quote_64bit_integers = 0 FORMAT JSONEachRow`)
			var want []row
			for line := range strings.Lines(loaded) {
				want = append(want, decode[row](t, line))
			}
			if diff := cmp.Diff(withoutLoading(want), withoutLoading(previewed[table])); diff != "" || len(want) == 0 {
				t.Errorf("%s has %d rows (-loaded +previewed):\n%s", table, len(want), diff)
			}
		}
	})
}

// withoutLoading leaves out what tells one loading from another.
func withoutLoading(rows []row) []string {
	var texts []string
	for _, r := range rows {
		delete(r, "loaded_at")
		delete(r, "batch_id")
		texts = append(texts, fmt.Sprint(r))
	}
	slices.Sort(texts)
	return texts
}

func previewRows(t *testing.T, db *harness.Database, args ...string) map[string][]row {
	t.Helper()
	return parseRows(t, db.MustRun(t, append([]string{"preview", "--output", "json"}, args...)...).Stdout)
}

func parseRows(t *testing.T, output string) map[string][]row {
	t.Helper()
	rows := map[string][]row{}
	for line := range strings.Lines(output) {
		parsed := decode[struct {
			Table string
			Row   row
		}](t, line)
		rows[parsed.Table] = append(rows[parsed.Table], parsed.Row)
	}
	return rows
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	harness.Must(t, decoder.Decode(&value))
	return value
}

func wantValues(t *testing.T, rows []row, column string, want ...string) {
	t.Helper()
	var got []string
	for _, r := range rows {
		got = append(got, fmt.Sprint(r[column]))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s is %q, want %q", column, got, want)
	}
}

// wantLines wants a line that starts with each text. Runs of spaces count as one.
func wantLines(t *testing.T, output string, starts ...string) {
	t.Helper()
	var lines string
	for line := range strings.Lines(output) {
		lines += "\n" + strings.Join(strings.Fields(line), " ")
	}
	for _, start := range starts {
		if !strings.Contains(lines, "\n"+start) {
			t.Errorf("no line starts with %q in:\n%s", start, output)
		}
	}
}
