// Package sql runs the SQL cases: each folder here is one. docs/explanation/testing.md says how to write them.
package sql

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"skyhouse/tests/harness"
)

var update = flag.Bool("update", false, "write want.tsv from the results")

func TestMain(m *testing.M) { harness.Main(m) }

func TestSQL(t *testing.T) {
	entries, err := os.ReadDir(".")
	harness.Must(t, err)
	db := newReusedDatabase(t)
	for _, entry := range entries {
		if entry.IsDir() {
			t.Run(entry.Name(), func(t *testing.T) { runCase(t, db, entry.Name()) })
		}
	}
}

func runCase(t *testing.T, db *reusedDatabase, dir string) {
	db.reset(t)
	if setup := statements(optionalFile(t, dir, "setup.sql")); len(setup) > 0 {
		db.settingsChanged = true
		for _, statement := range setup {
			db.Exec(t, statement)
		}
		db.Exec(t, "SYSTEM RELOAD DICTIONARIES")
	}

	clock := caseClock{t0: time.Now().Truncate(time.Minute).Add(-10 * time.Minute)}
	for _, input := range []struct {
		pattern string
		command []string
	}{
		{"segments*.jsonl", []string{"load"}},
		{"logs*.jsonl", []string{"load", "--type", "log"}},
	} {
		paths, err := filepath.Glob(filepath.Join(dir, input.pattern))
		harness.Must(t, err)
		for _, path := range paths {
			db.loadText(t, filepath.Base(path), clock.shift(requiredFile(t, path)), input.command)
		}
	}

	queries := statements(strings.ReplaceAll(requiredFile(t, dir, "query.sql"), "{t0:DateTime}", fmt.Sprintf("toDateTime(%d)", clock.t0.Unix())))
	if len(queries) == 0 {
		t.Fatal("query.sql holds no query")
	}
	if *update {
		harness.Must(t, os.WriteFile(filepath.Join(dir, "want.tsv"), []byte(answers(t, db, queries)), 0o644))
	}
	compare := func(when string) {
		if diff := cmp.Diff(lines(requiredFile(t, dir, "want.tsv")), lines(answers(t, db, queries))); diff != "" {
			t.Fatalf("%s/want.tsv, %s (-want +got):\n%s", dir, when, diff)
		}
	}
	compare("before merges")
	if db.merge(t) {
		compare("after merges")
	}
}

// answers gives each query's rows under their column names, with a blank line between queries.
func answers(t *testing.T, db *reusedDatabase, queries []string) string {
	var tables []string
	for _, query := range queries {
		tables = append(tables, db.Text(t, query+"\nFORMAT TabSeparatedWithNames"))
	}
	return strings.Join(tables, "\n\n") + "\n"
}

// caseClock moves all times of a case alike, so that the first falls into the minute t0.
type caseClock struct {
	t0      time.Time
	shiftMS int64
	set     bool
}

var timeField = regexp.MustCompile(`("(?:startTime|endTime|time|timestamp)"\s*:\s*"?)([1-9]\d*)`)

func (c *caseClock) shift(text string) string {
	return timeField.ReplaceAllStringFunc(text, func(field string) string {
		parts := timeField.FindStringSubmatch(field)
		ms, err := strconv.ParseInt(parts[2], 10, 64)
		if err != nil || ms >= 1e15 { // A case about absurd times keeps them.
			return field
		}
		if !c.set {
			c.shiftMS, c.set = c.t0.UnixMilli()-(ms-ms%60_000), true
		}
		return parts[1] + strconv.FormatInt(ms+c.shiftMS, 10)
	})
}

var (
	statementEnd = regexp.MustCompile(`(?m);[ \t]*$`)
	commentLine  = regexp.MustCompile(`(?m)^[ \t]*--.*$`)
)

func statements(text string) []string {
	var found []string
	for _, statement := range statementEnd.Split(commentLine.ReplaceAllString(text, ""), -1) {
		if statement = strings.TrimSpace(statement); statement != "" {
			found = append(found, statement)
		}
	}
	return found
}

func lines(text string) []string { return strings.Split(strings.TrimRight(text, "\n"), "\n") }

// requiredFile reads a file as any editor may have saved it.
func requiredFile(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	harness.Must(t, err)
	return strings.ReplaceAll(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n", "\n")
}

func optionalFile(t *testing.T, path ...string) string {
	t.Helper()
	if _, err := os.Stat(filepath.Join(path...)); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return requiredFile(t, path...)
}
