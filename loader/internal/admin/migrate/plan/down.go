package plan

import (
	"slices"

	"skyhouse/loader/internal/admin/migrate/snapshot"
	"skyhouse/loader/internal/admin/sqlfiles"
)

// Down plans to undo the last count migrations of a series. It applies no edited file.
func Down(request Request, s *snapshot.Snapshot, series sqlfiles.Series, count int) (*Plan, error) {
	d, err := newDraft(request, s)
	if err != nil {
		return nil, err
	}
	var highest int64
	for _, local := range d.locals {
		highest = max(highest, local.Versions[series].Number)
	}
	for _, local := range d.locals {
		local.tables.scheduleDown(series, highest, count)
	}
	if err := d.compareObjects((*objectPlan).followTables); err != nil {
		return nil, err
	}
	return d.finish(d.holding(d.steps(), !slices.ContainsFunc(d.all(), func(c *change) bool { return c.objects.staysHalfApplied() })), nil)
}

// scheduleDown counts from the node that is furthest ahead, so that all nodes end at one version.
func (t *tablePlan) scheduleDown(series sqlfiles.Series, highest int64, count int) {
	if t.checkHistory(); t.blocked() {
		return
	}
	all := t.Tree.In(series)
	end := 1 + slices.IndexFunc(all, func(m sqlfiles.Migration) bool { return m.Version == highest })
	if count > end {
		t.refuse("%s has only %d migrations to undo, not %d", t.Name, end, count)
		return
	}
	for i := end - 1; i >= end-count; i-- {
		m := move{File: all[i].Down, of: all[i]}
		if i > 0 {
			m.leaves = all[i-1].Version
		}
		switch {
		case m.of.Version > t.Versions[series].Number:
		case m.Path == "":
			t.refuse("%s has no down file: write one", all[i].Up.Path)
		default:
			t.schedule(m)
		}
	}
}

// followTables renews only what repeats the columns of stored tables: plain views and Distributed tables.
func (o *objectPlan) followTables() {
	stored := o.storedBehind()
	for _, name := range o.Tables.Names() {
		_, wanted := o.wanted.Find(name)
		if _, follows := stored[name]; follows && !wanted && o.Records[name].IsOurs() {
			o.dropAll(sqlfiles.Objects{o.Object(name)})
		}
	}
	o.wanted = o.wanted.Where(func(object sqlfiles.Object) bool {
		_, follows := stored[object.Name]
		r := o.Records[object.Name]
		return follows || r.State == snapshot.Applied && r.Checksum == object.Checksum() && len(o.Drift(object.Name)) == 0
	})
	o.compare()
}

// staysHalfApplied reports whether an earlier run began an object that this one does not finish.
func (o *objectPlan) staysHalfApplied() bool {
	return slices.ContainsFunc(o.SortedRecords(), func(r snapshot.Record) bool {
		_, finished := o.apply.Find(r.Name)
		return r.IsObject() && r.State == snapshot.Applying && !finished && !slices.Contains(o.drop, r.Name)
	})
}
