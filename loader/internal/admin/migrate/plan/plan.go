package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/common/database"
)

// step is one statement of a run.
type step struct {
	node     *nodes.Node
	conn     driver.Conn
	database string // Empty if the statement needs none.
	file     string // Empty for bookkeeping.
	sql      string
	turn     int64 // Orders the migrations of different nodes.
	isGuard  bool  // It stands for the hold, for whoever runs the plan by hand.
}

// Plan is a run: the statements that it executes, in order.
type Plan struct {
	// Notes are things that the user should know, whether or not anything changes.
	Notes []string
	// Missed are the addresses of the nodes that are down, and so left as they were.
	Missed []string

	setup   []step // Needed for the lock, so run before it.
	steps   []step
	later   []step // Run once the loaders go on.
	targets []*target
	need    lease.Need
	held    []*nodes.Node // Where loaders may be at work.
}

// newPlan gathers the changes to the targets, or all the reasons not to make them.
func newPlan(targets []*target) (*Plan, error) {
	p := &Plan{targets: targets}
	var refusals []string
	for _, t := range targets {
		refusals = appendNew(refusals, t.refusals...)
		p.Notes = appendNew(p.Notes, t.notes...)
		p.need = max(p.need, t.need)
		p.setup = append(p.setup, t.setup...)
	}
	if len(refusals) > 0 {
		return nil, refusal(refusals)
	}
	return p, nil
}

func refusal(reasons []string) error {
	if len(reasons) == 1 {
		return errors.New("nothing was changed: " + reasons[0])
	}
	const most = 10
	if len(reasons) > most {
		reasons = append(reasons[:most:most], fmt.Sprintf("and %d more", len(reasons)-most))
	}
	return errors.New("nothing was changed:\n  " + strings.Join(reasons, "\n  "))
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// holding puts the steps between a pause of the loaders and its end, if they need one.
// The pause does not expire: loading into half a schema would skip tables for good.
// Only a run that completes the schema ends the pause of an earlier run.
func (p *Plan) holding(locals []*target, steps []step, completes bool) {
	var pauses, guards, resumes []step
	for _, t := range locals {
		if p.need != 0 {
			pauses = append(pauses, t.step("", pauseLoaders()))
		}
		if p.need != 0 && t.tables.has("running_attempts") {
			guard := t.step("", "SELECT throwIf(count() > 0, 'A loader is still inserting: run this statement again') FROM running_attempts")
			guard.isGuard = true
			guards, p.held = append(guards, guard), append(p.held, t.node)
		}
		if t.paused && completes || !t.paused && p.need != 0 {
			resumes = append(resumes, t.step("", resumeLoaders()))
		}
	}
	p.steps = slices.Concat(pauses, guards, steps, resumes)
}

// String is the plan as a script for clickhouse-client.
func (p *Plan) String() string {
	var script strings.Builder
	var last step
	for _, s := range slices.Concat(p.setup, p.steps, p.later) {
		if s.node != last.node {
			script.WriteString(comment("On " + s.node.Address))
			last.database = ""
		}
		if s.database != last.database && s.database != "" {
			fmt.Fprintf(&script, "USE %s;\n\n", database.Identifier(s.database))
		}
		if s.file != "" {
			script.WriteString(comment(s.file))
		}
		fmt.Fprintf(&script, "%s;\n\n", s.sql)
		last = s
	}
	return cmp.Or(script.String(), comment("Nothing to do."))
}

func comment(text string) string { return "-- " + strings.ReplaceAll(text, "\n", "\n-- ") + "\n" }

// Summary says in a line what the plan does.
func (p *Plan) Summary() string {
	if len(p.steps)+len(p.later) == 0 {
		return "nothing to do"
	}
	var migrations, objects, drops int
	for _, t := range p.targets {
		migrations, objects, drops = migrations+len(t.migrations), objects+len(t.apply), drops+len(t.drop)
	}
	summary := fmt.Sprintf("migrations run: %d, objects created or replaced: %d, dropped: %d", migrations, objects, drops)
	if len(p.later) > 0 {
		summary += ", storage policy set"
	}
	return summary
}

func execute(ctx context.Context, steps []step) error {
	ctx = clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{
		"async_insert": 0,
		"alter_sync":   2, // The next replica refuses an ALTER until it has caught up with this one.
		"allow_materialized_view_with_bad_select": 0, // Or a column that the target lacks is dropped silently.
	}))
	for _, s := range steps {
		if s.isGuard {
			continue
		}
		slog.Debug("executing", "node", s.node.Address, "file", s.file, "sql", s.sql)
		if err := s.node.Exec(ctx, s.conn, s.sql); err != nil {
			what, _, _ := strings.Cut(s.sql, "\n")
			return fmt.Errorf("%s on %s: %w", cmp.Or(s.file, what), s.node.Address, explain(cmp.Or(context.Cause(ctx), err)))
		}
	}
	return nil
}
