package migrate

import (
	"context"
	"slices"

	"skyhouse/loader/internal/admin/sqlfiles"
)

// Down undoes the last count migrations, and returns what it did. It applies no edited file.
func (m *Migrator) Down(ctx context.Context, count int) (*Plan, error) {
	return m.run(ctx, "migrate down", func(ctx context.Context) (*Plan, error) {
		s, err := m.survey(ctx)
		if err != nil {
			return nil, err
		}
		var highest int64
		for _, t := range s.locals {
			highest = max(highest, t.version)
		}
		for _, t := range s.locals {
			t.scheduleDown(highest, count)
		}
		plan, err := m.plan(ctx, s, (*target).followTables)
		if err != nil {
			return nil, err
		}
		plan.holding(s.locals, s.steps(), !slices.ContainsFunc(s.all(), (*target).staysHalfApplied))
		return plan, nil
	})
}

// scheduleDown counts from the node that is furthest ahead, so that all nodes end at one version.
func (t *target) scheduleDown(highest int64, count int) {
	if t.checkHistory(); len(t.refusals) > 0 {
		return
	}
	all := t.Tree.Migrations
	end := 1 + slices.IndexFunc(all, func(m sqlfiles.Migration) bool { return m.Version == highest })
	if count > end {
		t.refuse("%s has only %d migrations to undo, not %d", t.database, end, count)
		return
	}
	for i := end - 1; i >= end-count; i-- {
		m := move{File: all[i].Down, version: all[i].Version}
		if i > 0 {
			m.leaves = all[i-1].Version
		}
		switch {
		case m.version > t.version:
		case m.Path == "":
			t.refuse("%s has no down file: write one", all[i].Up.Path)
		default:
			t.schedule(m)
		}
	}
}

func (t *target) goesDown() bool { return slices.ContainsFunc(t.migrations, move.isDown) }

// followTables renews only what repeats the columns of stored tables: plain views and Distributed tables.
func (t *target) followTables() {
	stored := t.storedBehind()
	for _, name := range t.tables.names() {
		_, wanted := t.objects.Find(name)
		if _, follows := stored[name]; follows && !wanted && t.records[name].isOurs() {
			t.dropAll(sqlfiles.Objects{t.liveObject(name)})
		}
	}
	t.objects = t.objects.Where(func(o sqlfiles.Object) bool {
		_, follows := stored[o.Name]
		r := t.records[o.Name]
		return follows || r.State == applied && r.Checksum == o.Checksum() && len(t.drift(o.Name)) == 0
	})
	t.compareObjects()
}

// staysHalfApplied reports whether an earlier run began an object that this one does not finish.
func (t *target) staysHalfApplied() bool {
	return slices.ContainsFunc(t.sortedRecords(), func(r record) bool {
		_, finished := t.apply.Find(r.Name)
		return r.isObject() && r.State == applying && !finished && !slices.Contains(t.drop, r.Name)
	})
}
