package migrate

import (
	"context"
	"slices"
	"strconv"

	"skyhouse/loader/internal/admin/sqlfiles"
)

// Force records that the migrations up to version have run, as their files now
// read, and that no later one has. It runs none of them.
func (m *Migrator) Force(ctx context.Context, version int64) (*Plan, error) {
	return m.run(ctx, "migrate force", func(ctx context.Context) (*Plan, error) {
		s, err := m.survey(ctx)
		if err != nil {
			return nil, err
		}
		var steps []step
		for _, t := range s.locals {
			steps = append(steps, t.forceSteps(version)...)
		}
		plan, err := newPlan(s.locals)
		if err != nil {
			return nil, err
		}
		plan.steps = steps
		return plan, m.checkNodesUp(plan)
	})
}

func (t *target) forceSteps(version int64) []step {
	if version > 0 && !t.Tree.Has(version) {
		t.refuse("%s has no migration %d: give the number of one, or 0 for none", t.Tree.Origin, version)
	}
	if len(t.tables) == 0 {
		t.refuse("%s on %s is empty: run `skyhouse migrate up`", t.database, t.node.Address)
	}
	t.adopted = slices.DeleteFunc(slices.Clone(t.Tree.Migrations), func(m sqlfiles.Migration) bool {
		r := t.records[migrationName(m.Version)]
		return m.Version > version || r.State == applied && m.Up.Matches(r.Checksum)
	})
	for _, m := range t.adopted {
		t.touch(m.Up)
	}
	t.acceptColumns()
	var undone []record
	for _, r := range t.sortedRecords() {
		if number, _ := strconv.ParseInt(r.Name, 10, 64); r.Kind == kindMigration && r.isOurs() && number > version {
			r.State = removed
			undone = append(undone, r)
		}
	}
	begun := t.begunRecords()
	return slices.Concat([]step{t.step("", writeVersion(version, false))}, t.recordSteps(slices.Concat(begun, undone)), t.closingSteps(begun))
}
