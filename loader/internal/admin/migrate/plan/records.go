package plan

import (
	"maps"
	"slices"
	"strings"

	"skyhouse/loader/internal/admin/migrate/snapshot"
	"skyhouse/loader/internal/admin/sqlfiles"
)

// begunRecords announces all that the run touches.
func (c *change) begunRecords() []snapshot.Record {
	begun := map[string]snapshot.Record{}
	for _, name := range c.objects.drop {
		r := c.Records[name]
		r.State, r.Origin, r.BinaryVersion, r.Checksum = snapshot.Applying, c.Tree.Origin, c.BinaryVersion, ""
		begun[name] = r
	}
	for _, r := range c.Records {
		if r.Kind == snapshot.KindStored && r.State == snapshot.Applying {
			begun[r.Name] = r
		}
	}
	maps.Copy(begun, c.tables.stored)
	for _, m := range c.tables.adopted {
		begun[m.Name()] = c.newRecord(m.Name(), snapshot.KindMigration, m.Up)
	}
	for _, m := range c.tables.migrations {
		if !m.isDown() {
			begun[m.of.Name()] = c.newRecord(m.of.Name(), snapshot.KindMigration, m.File)
		}
	}
	for _, object := range c.objects.apply {
		begun[object.Name] = c.objectRecord(object)
	}
	return snapshot.Sorted(begun)
}

func (c *change) objectRecord(object sqlfiles.Object) snapshot.Record {
	r, old := c.newRecord(object.Name, strings.ToLower(string(object.Kind)), object.File), c.Records[object.Name]
	if old.Checksum == r.Checksum && old.IsOurs() && !c.Overwrite {
		r.BinaryVersion = old.BinaryVersion
	}
	r.Definition = object.SQL.String()
	r.FileSchedule = object.SQL.Schedule()
	// Until the view is replaced, the old file's period must not pass for a DBA's.
	if c.Tables[object.Name].Schedule() != "" && c.objects.ownSchedule(object.Name) == "" {
		r.FileSchedule = ""
	}
	return r
}

func (c *change) closingSteps(begun []snapshot.Record) []Step {
	var names []string
	amended := c.objects.overlayRecords()
	for _, r := range begun {
		object, wanted := c.objects.apply.Find(r.Name)
		switch {
		case r.Kind == snapshot.KindFunction && !wanted:
			// Other databases on the server may use it, so it stays.
			r.State = snapshot.Removed
			amended = append(amended, r)
		case wanted && r.FileSchedule != object.SQL.Schedule():
			r.FileSchedule = object.SQL.Schedule()
			amended = append(amended, r)
		}
		names = append(names, r.Name)
	}
	for _, m := range slices.Concat(c.tables.migrations, c.tables.undone) {
		if m.isDown() {
			r := c.newRecord(m.of.Name(), snapshot.KindMigration, m.File)
			r.State = snapshot.Removed
			amended = append(amended, r)
		}
	}
	if len(names) == 0 {
		return c.recordSteps(amended)
	}
	return append(c.recordSteps(amended), c.step("", settleRecords(names)))
}
