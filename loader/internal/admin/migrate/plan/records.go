package migrate

import (
	"maps"

	"skyhouse/loader/internal/admin/sqlfiles"
)

// begunRecords announces all that the run touches.
func (t *target) begunRecords() []record {
	begun := map[string]record{}
	for _, name := range t.drop {
		r := t.records[name]
		r.State, r.Origin, r.BinaryVersion = applying, t.Tree.Origin, t.Version
		begun[name] = r
	}
	for _, r := range t.records {
		if r.Kind == kindStored && r.State == applying {
			begun[r.Name] = r
		}
	}
	maps.Copy(begun, t.stored)
	for _, m := range t.adopted {
		begun[migrationName(m.Version)] = t.newRecord(migrationName(m.Version), kindMigration, m.Up)
	}
	for _, m := range t.migrations {
		if !m.isDown() {
			begun[migrationName(m.version)] = t.newRecord(migrationName(m.version), kindMigration, m.File)
		}
	}
	for _, object := range t.apply {
		begun[object.Name] = t.objectRecord(object)
	}
	return (&state{records: begun}).sortedRecords()
}

func (t *target) objectRecord(object sqlfiles.Object) record {
	r, old := t.newRecord(object.Name, kindOf(object), object.File), t.records[object.Name]
	if old.Checksum == r.Checksum && old.isOurs() && !t.Overwrite {
		r.Origin, r.BinaryVersion = old.Origin, old.BinaryVersion
	}
	r.FileSchedule = object.SQL.Schedule()
	// Until the view is replaced, the old file's period must not pass for a DBA's.
	if t.tables[object.Name].Schedule() != "" && t.ownSchedule(object.Name) == "" {
		r.FileSchedule = ""
	}
	return r
}

func (t *target) closingSteps(begun []record) []step {
	var names []string
	var amended []record
	withFunctions := false
	for _, r := range begun {
		object, wanted := t.apply.Find(r.Name)
		switch {
		case r.Kind == kindFunction && !wanted:
			// Other databases on the server may use it, so it stays.
			r.State = removed
			amended = append(amended, r)
		case r.Kind == kindFunction:
			withFunctions = true
		case wanted && r.FileSchedule != object.SQL.Schedule():
			r.FileSchedule = object.SQL.Schedule()
			amended = append(amended, r)
		}
		names = append(names, r.Name)
	}
	for _, m := range t.migrations {
		if m.isDown() {
			r := t.newRecord(migrationName(m.version), kindMigration, m.File)
			r.State = removed
			amended = append(amended, r)
		}
	}
	if len(names) == 0 {
		return t.recordSteps(amended)
	}
	return append(t.recordSteps(amended), t.step("", settleRecords(names, withFunctions)))
}

func (t *target) recordSteps(records []record) []step {
	if len(records) == 0 {
		return nil
	}
	return []step{t.step("", writeRecords(records))}
}
