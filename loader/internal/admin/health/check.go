// Package health shows what the check_* and status_* views say. It knows none of them by name.
package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"skyhouse/loader/internal/admin/catalog"
	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/lists"
	"skyhouse/loader/internal/common/terminal"
)

// A query reads its tables one after another, so a batch in flight can look like a fault once.
const (
	confirmations = 2
	confirmPause  = 300 * time.Millisecond
)

// checksAtOnce is above 1 because ClickHouse plans a query on one core, and low because a large check takes much memory.
const checksAtOnce = 2

// A Finding is one row of a check.
type Finding struct {
	Table string `ch:"table"`
	Day   string `ch:"day"`
	Text  string `ch:"finding"`
	// Minutes are the only ones of the day that are wrong, in epoch seconds. None means that the check cannot tell.
	Minutes []uint32 `ch:"minutes"`
	// Cause is shared by findings that are printed as one. It may be empty.
	Cause string `ch:"cause"`
	// Source is the table whose finding on the same day would explain this one.
	Source string `ch:"source"`
	// IsOwed says that by the ledger the table was never right, so nobody can have wanted it that way.
	IsOwed bool `ch:"is_owed"`
}

// optionalColumns are those that a check may leave out.
var optionalColumns = map[string]string{"minutes": "Array(UInt32)", "cause": "String", "source": "String", "is_owed": "Bool"}

// Views lists the views whose names start with the prefix, and fails if there is none.
func Views(ctx context.Context, conn driver.Conn, prefix string) (catalog.Tables, error) {
	views, err := catalog.ReadWhere(ctx, conn, "database = currentDatabase() AND engine = 'View' AND startsWith(name, ?)", prefix)
	if err == nil && len(views) == 0 {
		err = fmt.Errorf("no view named %s* is to be seen: run `skyhouse migrate up`, or grant this user SELECT on them", prefix)
	}
	return views, err
}

// A Result is what one check said, or why it could not be read.
type Result struct {
	View     string
	Findings []Finding
	Err      error

	columns []string
}

// Results are those of all checks.
type Results []Result

// Findings lists all by table and day. By name, the detail tables come before the rollups that are rebuilt from them.
func (results Results) Findings() []Finding {
	all := lists.FlatMap(results, func(result Result) []Finding { return result.Findings })
	slices.SortFunc(all, func(a, b Finding) int {
		return slices.Compare([]string{a.Table, a.Day, a.Text}, []string{b.Table, b.Day, b.Text})
	})
	return all
}

// CheckAll reads every view named check_*.
func CheckAll(ctx context.Context, conn driver.Conn) (Results, error) {
	views, err := Views(ctx, conn, "check_")
	results := make(Results, len(views))
	var checks errgroup.Group
	checks.SetLimit(checksAtOnce)
	for i, view := range views {
		checks.Go(func() error {
			terminal.Progress("check %d of %d: %s", i+1, len(views), view.Name)
			results[i] = Result{View: view.Name, columns: view.ColumnNames("")}
			results[i].Findings, results[i].Err = results[i].confirm(ctx, conn)
			return ctx.Err()
		})
	}
	return results, errors.Join(err, checks.Wait())
}

// Again reads once more only the checks that have findings.
func (results Results) Again(ctx context.Context, conn driver.Conn) Results {
	again := slices.Clone(results)
	for i, result := range again {
		if len(result.Findings) > 0 {
			again[i].Findings, again[i].Err = result.read(ctx, conn)
		}
	}
	return again
}

// confirm returns the findings of the view that stay when it is read again.
func (r Result) confirm(ctx context.Context, conn driver.Conn) ([]Finding, error) {
	findings, err := r.read(ctx, conn)
	for i := 0; i < confirmations && len(findings) > 0 && err == nil; i++ {
		earlier := findings
		if err = backoff.Sleep(ctx, confirmPause); err == nil {
			findings, err = r.read(ctx, conn)
		}
		findings = slices.DeleteFunc(findings, func(f Finding) bool {
			return !slices.ContainsFunc(earlier, func(e Finding) bool { return e.Table == f.Table && e.Day == f.Day })
		})
	}
	return findings, err
}

func (r Result) read(ctx context.Context, conn driver.Conn) (findings []Finding, err error) {
	var optional strings.Builder
	for name, kind := range optionalColumns {
		value := "defaultValueOfTypeName('" + kind + "')"
		if slices.Contains(r.columns, name) {
			value = "ifNull(c." + name + ", " + value + ")"
		}
		fmt.Fprintf(&optional, ", CAST(%s, '%s') AS %s", value, kind, name)
	}
	err = conn.Select(ctx, &findings, `
		SELECT ifNull(toString(c.table), '') AS table, ifNull(toString(c.day), '') AS day, ifNull(toString(c.finding), '') AS finding
			`+optional.String()+`
		FROM `+database.Identifier(r.View)+` AS c`)
	if database.Code(err) == database.UnknownIdentifier {
		err = errors.Join(errors.New("a check needs the columns table, day and finding"), err)
	}
	return findings, err
}
