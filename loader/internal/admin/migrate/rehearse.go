package migrate

import (
	"context"
	"fmt"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"skyhouse/loader/internal/admin/catalog"
	"skyhouse/loader/internal/admin/migrate/plan"
	"skyhouse/loader/internal/admin/migrate/snapshot"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/preview"
	"skyhouse/loader/internal/admin/scratch"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/lists"
	"skyhouse/loader/internal/common/terminal"
)

const rehearsalLifetime = time.Hour

// rehearse tries a change on empty tables and on landed rows at once. The second verdict counts only if the first is good.
func (m *Migrator) rehearse(ctx context.Context, r *plan.Rehearsal) (snapshot.Outcome, error) {
	node := m.Nodes.At(r.Node)
	var onRows errgroup.Group
	var failure string
	var effects []string
	if r.Future != nil {
		onRows.Go(func() (err error) {
			failure, effects, err = preview.OnLandedRows(ctx, node, r.Future, r.Changed, m.showsEffects)
			return err
		})
	}
	outcome, err := rehearseOnEmptyTables(ctx, node, r)
	rowsErr := onRows.Wait()
	if err != nil || outcome.Failure != "" {
		return outcome, err
	}
	outcome.Failure, outcome.Effects = failure, effects
	return outcome, rowsErr
}

// rehearseOnEmptyTables tells the server's verdict on a statement, which is an outcome, from a failure to ask it.
func rehearseOnEmptyTables(ctx context.Context, node *nodes.Node, r *plan.Rehearsal) (outcome snapshot.Outcome, err error) {
	stage, err := scratch.New(ctx, node, rehearsalLifetime)
	if err != nil {
		return outcome, err
	}
	defer stage.Drop(ctx)
	for _, table := range r.Copies {
		if err := stage.Create(ctx, table); err != nil {
			return outcome, fmt.Errorf("copy %s for the rehearsal: %w", table.Header().Name, explain(err))
		}
	}
	for _, file := range r.Migrations {
		if err := stage.Migrate(ctx, file.SQL); err != nil {
			return failure(file.Path, err)
		}
	}
	for i, trial := range r.Trials {
		terminal.Progress("rehearsing %d of %d", i+1, len(r.Trials))
		if err := try(ctx, stage, trial.SQL); err != nil && (trial.Live == nil || !isBroken(ctx, node.ConnTo(r.Database), *trial.Live)) {
			return failure(trial.Blame, err)
		}
	}
	tried := lists.Map(r.Trials, func(trial plan.Trial) string { return trial.SQL.Header().Name })
	tables, err := catalog.ReadWhere(ctx, stage.Conn, "database = currentDatabase() AND NOT has(?, name)", tried)
	outcome.Tables = tables.Definitions()
	for name, table := range outcome.Tables {
		outcome.Tables[name] = table.Requalify(stage.Name, r.Database)
	}
	return outcome, err
}

func try(ctx context.Context, stage *scratch.Database, create sqltext.Statement) error {
	if err := stage.Create(ctx, create); err != nil || !create.ReadsOwnServer() {
		return err
	}
	return stage.Exec(ctx, nil, plan.ReloadDictionary(create.Header().Name))
}

func failure(what string, err error) (snapshot.Outcome, error) {
	if database.Code(err) == 0 {
		return snapshot.Outcome{}, err
	}
	return snapshot.Outcome{Failure: what + ": " + database.Cause(explain(err))}, nil
}

// isBroken keeps a DBA's forgotten view from blocking every change.
func isBroken(ctx context.Context, conn driver.Conn, live sqlfiles.Object) bool {
	if live.Kind == sqltext.Dictionary {
		return database.Code(conn.Exec(ctx, plan.ReloadDictionary(live.Name))) != 0
	}
	return database.Code(conn.Exec(ctx, "DESCRIBE ("+live.SQL.Query()+")")) != 0
}
