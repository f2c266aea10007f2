// Package migrate brings databases to the schema in a tree of SQL files, while loaders run.
//
// A run is planned in full before anything changes: migrations.go and objects.go
// find what differs and what must be refused, rehearse.go tries it on empty copies,
// and steps.go turns it into statements, which plan.go prints or executes.
package migrate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/common/database"
)

// Migrator applies one tree to one set of nodes.
type Migrator struct {
	Nodes   *nodes.Set
	Tree    *sqlfiles.Tree
	Version string // Of this binary.

	Publisher     string // Address of the node of a cluster that is to publish. If empty, the one that does.
	StoragePolicy string // For the rollups that are kept longest. If empty, they stay where they are.

	AllowDrop   bool // Data and objects may be dropped.
	Overwrite   bool // Changes made on the server, from a folder or by a newer binary may be undone.
	LockTimeout time.Duration

	movesToCluster bool
}

// Up applies all that is pending, and returns what it did.
func (m *Migrator) Up(ctx context.Context) (*Plan, error) {
	return m.run(ctx, "migrate up", m.PlanUp)
}

// PlanUp returns what Up would do.
func (m *Migrator) PlanUp(ctx context.Context) (*Plan, error) {
	s, err := m.survey(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range s.locals {
		t.keepTokensAsLong()
		if err := t.joinShard(ctx, s.locals); err != nil {
			return nil, err
		}
		t.compareMigrations()
		if err := t.checkAdoption(ctx); err != nil {
			return nil, err
		}
	}
	s.checkFirstShard()
	plan, err := m.plan(ctx, s, func(t *target) {
		t.checkLogin(ctx)
		t.compareObjects()
		t.findRemoved()
		t.noteSkipped()
	})
	if err != nil {
		return nil, err
	}
	plan.holding(s.locals, s.steps(), true)
	plan.later = s.tierSteps()
	return plan, nil
}

// plan lets compare find each database's changes to objects, and rehearses them with its migrations.
func (m *Migrator) plan(ctx context.Context, s *survey, compare func(*target)) (*Plan, error) {
	rehearsed := rehearsals{}
	for _, t := range s.locals {
		compare(t)
		if err := rehearsed.once(ctx, t); err != nil {
			return nil, err
		}
		t.checkWindows()
		if err := t.compareTiers(ctx); err != nil {
			return nil, err
		}
	}
	if _, err := newPlan(s.locals); err != nil {
		return nil, err
	}
	for _, t := range s.fronts {
		if err := s.wantFront(t); err != nil {
			return nil, err
		}
		compare(t)
		if err := rehearsed.once(ctx, t); err != nil {
			return nil, err
		}
	}
	plan, err := newPlan(s.all())
	if err != nil {
		return nil, err
	}
	return plan, m.checkNodesUp(plan)
}

func (t *target) isEmpty() bool {
	return len(t.records) == 0 && isSubset(t.tables.names(), []string{migrationsTable, objectsTable, leasesTable})
}

func (t *target) noteSkipped() {
	if len(t.skipped) > 0 {
		t.note("nothing is published to Kafka, since this user sees no named collection %[1]s on %[2]s. "+
			"Run CREATE NAMED COLLECTION %[1]s AS kafka_broker_list = 'HOST:9092' there, then `skyhouse migrate up` again", sqlfiles.KafkaCollection, t.node.Address)
	}
}

// run plans under the lock, and executes the plan.
func (m *Migrator) run(ctx context.Context, reason string, planner func(context.Context) (*Plan, error)) (*Plan, error) {
	first, err := m.prepareLock(ctx, planner)
	if err != nil {
		return nil, err
	}
	lock, err := lease.Lock(ctx, m.Nodes.Up(), reason, m.LockTimeout)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	ctx = lock.Context()

	plan := first
	if first == nil || !m.isStillNew(ctx) {
		if plan, err = planner(ctx); err != nil {
			return nil, err
		}
		if err := execute(ctx, plan.setup); err != nil {
			return nil, err
		}
	}
	if err := plan.executeHeld(ctx, reason); err != nil {
		return nil, err
	}
	return plan, execute(ctx, plan.later)
}

func (p *Plan) executeHeld(ctx context.Context, reason string) error {
	if len(p.held) > 0 {
		hold, err := lease.Hold(ctx, p.held, reason, p.need)
		if err != nil {
			return err
		}
		defer hold.Release()
	}
	// Not under the hold's context: the first steps write a pause that does not run out.
	err := execute(ctx, p.steps)
	if err == nil || p.need == 0 {
		return err
	}
	err = fmt.Errorf("%w\nLoading is paused until `skyhouse %s` completes: mend the cause and run it again", err, reason)
	if slices.ContainsFunc(p.targets, (*target).goesDown) {
		return fmt.Errorf("%w\nN counts from the present version, so the same N may undo too much: see `skyhouse migrate status` first. "+
			"If no migration is left to undo, `skyhouse migrate up` without their files ends the pause", err)
	}
	return err
}

// prepareLock creates the lock's table where it is missing. It plans first, so
// that a run that is refused leaves nothing behind, and returns that plan.
func (m *Migrator) prepareLock(ctx context.Context, planner func(context.Context) (*Plan, error)) (*Plan, error) {
	if m.canLock(ctx) {
		return nil, nil
	}
	plan, err := planner(ctx)
	if err != nil {
		if m.canLock(ctx) {
			return nil, nil // We saw another migrator's first run half done.
		}
		return nil, err
	}
	if err := execute(ctx, plan.setup); err != nil || slices.ContainsFunc(plan.targets, func(t *target) bool { return len(t.records) > 0 }) {
		return nil, err
	}
	return plan, nil
}

func (m *Migrator) canLock(ctx context.Context) bool {
	return !slices.ContainsFunc(m.Nodes.Up(), func(node *nodes.Node) bool {
		return node.Server.Exec(ctx, "SELECT holder, kind, reason, expires_at FROM "+database.Identifier(node.Database)+".schema_leases LIMIT 0") != nil
	})
}

// isStillNew reports whether no other migrator has begun since the first plan.
func (m *Migrator) isStillNew(ctx context.Context) bool {
	return !slices.ContainsFunc(m.Nodes.Up(), func(node *nodes.Node) bool {
		var records uint64
		return node.Conn.QueryRow(ctx, "SELECT count() FROM schema_objects").Scan(&records) != nil || records > 0
	})
}
