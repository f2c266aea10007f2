package privacy

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skyhouse/tests/harness"
)

func TestTheChangelogRemovesLeakedValues(t *testing.T) {
	t.Parallel()
	const value = "hunter2-in-clear"
	db := harness.SharedClickHouse(t).Migrated(t)
	tables := []string{"dws_trace_sql_min_state", "dws_trace_hour_state"}
	for _, table := range tables {
		// The files can be searched, and old parts go at once.
		db.Exec(t, "ALTER TABLE "+table+" MODIFY COLUMN sql_statement CODEC(NONE)")
		db.Exec(t, "ALTER TABLE "+table+" MODIFY SETTING old_parts_lifetime = 0, compress_primary_key = 0")
	}
	db.Exec(t, `INSERT INTO dws_trace_sql_min_state (time, sql_statement, request_count)
		SELECT toStartOfMinute(now() - INTERVAL 10 + number % 2 DAY), concat(?, toString(number)), 5 FROM numbers(4)`, value)
	db.Exec(t, "INSERT INTO dws_trace_hour_state (rollup, time, sql_statement) SELECT 'sql', toStartOfHour(now() - INTERVAL 10 DAY), ?", value)
	folders := db.Column(t, "SELECT arrayJoin(data_paths) FROM system.tables WHERE database = currentDatabase()")
	holdingFiles := func() (files []string) {
		for _, folder := range folders {
			_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
				if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(value)) {
					files = append(files, path)
				}
				return nil
			})
		}
		return files
	}
	if holdingFiles() == nil {
		t.Fatalf("the search does not find the value in %v", folders)
	}

	_, section, _ := strings.Cut(string(harness.ReadPage(t, "docs/changelog.md")), "### Remove leaked values")
	section, _, _ = strings.Cut(section, "\n#")
	statements := harness.Page(section).Statements()
	// It is interrupted after each statement in turn, and then run whole once more.
	for done := range len(statements) + 1 {
		for _, statement := range statements[:min(done+1, len(statements))] {
			db.Exec(t, statement)
		}
	}
	db.Want(t, "(hidden)\t20", "SELECT sql_statement, sum(request_count) FROM dws_trace_sql_min_state GROUP BY ALL")
	harness.Eventually(t, func() error {
		for _, table := range tables {
			db.Exec(t, "SYSTEM START MERGES "+table) // An idle table cleans up only every few minutes.
			_, _ = db.TryText("SYSTEM START CLEANUP " + table)
		}
		if files := holdingFiles(); files != nil {
			return fmt.Errorf("the value is in %v", files)
		}
		return nil
	})
	db.WaitFor(t, 0, statements[len(statements)-1])
}
