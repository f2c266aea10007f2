// Package plan turns SQL files and a snapshot of the servers into steps. It is pure: it has no connection and no clock.
//
// Up, Down, Force and MoveToLocal are its entries. For each database a tablePlan says what happens to
// the tables that store data (migrations.go), and an objectPlan to all that stores none (objects.go).
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/lists"
)

// A Request is the schema that is wanted, and what may be done to reach it.
type Request struct {
	Tree          *sqlfiles.Tree
	BinaryVersion string

	Publisher     string        // Address of the node of a cluster that is to publish. If empty, the one that does.
	StoragePolicy string        // For the rollups that are kept longest. If empty, they stay where they are.
	HotTraces     time.Duration // After which traces and logs move as well. If 0, they stay.

	AllowDrop bool // Data and objects may be dropped.
	Overwrite bool // Changes made on the server, from a folder or by a newer binary may be undone.
}

// A Step is one statement of a run.
type Step struct {
	Node     string
	Database string // Empty if the statement needs none.
	File     string // Empty for bookkeeping.
	SQL      string
	IsGuard  bool // It stands for the hold, for whoever runs the plan by hand.

	turn int // Orders the migrations of different nodes.
}

// A Plan is a run.
type Plan struct {
	// Rehearse, if set, is all that the plan has: make it, add its outcome to the snapshot, and plan again.
	Rehearse *Rehearsal

	Setup    []Step // Needed for the lock, so run before it.
	Steps    []Step // Run while the loaders on the nodes in Held are as still as Need says.
	Later    []Step // Run once the loaders go on.
	Unlocked []Step // Run once the lock is released.
	Need     lease.Need
	Held     []string

	// Outcome says, after the name of the database, what the run has made of it.
	Outcome string
	// Notes are things that the user should know, whether or not anything changes.
	Notes []string
	// Missed are the addresses of the nodes that are down, and so left as they were.
	Missed []string

	remarks                    []string // They head the script, as comments.
	migrations, objects, drops int
	summary                    summary
}

func refusal(reasons []string) error {
	if len(reasons) == 1 {
		return errors.New("nothing was changed: " + reasons[0])
	}
	return errors.New("nothing was changed:\n  " + strings.Join(abridged(reasons, 10), "\n  "))
}

func abridged(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
}

// String is the plan as a script for clickhouse-client.
func (p *Plan) String() string {
	var script strings.Builder
	var last Step
	for _, s := range slices.Concat(p.Setup, p.Steps, p.Later, p.Unlocked) {
		if s.Node != last.Node {
			script.WriteString(comment("On " + s.Node))
			last.Database = ""
		}
		if s.Database != last.Database && s.Database != "" {
			fmt.Fprintf(&script, "USE %s;\n\n", database.Identifier(s.Database))
		}
		if len(s.SQL) >= sqlfiles.MaxFileSize { // As the record of a first install is.
			fmt.Fprintf(&script, "SET max_query_size = %d;\n\n", 2*len(s.SQL))
		}
		if s.File != "" {
			script.WriteString(comment(s.File))
		}
		fmt.Fprintf(&script, "%s;\n\n", s.SQL)
		last = s
	}
	return strings.Join(lists.Map(p.remarks, comment), "") + cmp.Or(script.String(), comment("Nothing to do."))
}

func comment(text string) string { return "-- " + strings.ReplaceAll(text, "\n", "\n-- ") + "\n" }

// Summary says in a line what the plan does.
func (p *Plan) Summary() string {
	if len(p.Steps)+len(p.Later) == 0 {
		return "nothing to do"
	}
	summary := fmt.Sprintf("migrations run: %d, objects created or replaced: %d, dropped: %d", p.migrations, p.objects, p.drops)
	if len(p.Later) > 0 {
		summary += ", storage policy set"
	}
	return summary
}
