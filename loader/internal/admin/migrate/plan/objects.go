package migrate

import (
	"maps"
	"slices"
	"strings"

	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
)

// compareObjects finds the objects to create and replace.
func (t *target) compareObjects() {
	renewed := map[string]bool{}   // Their plain views must learn the new columns.
	functions := map[string]bool{} // They are inlined, so all their users are made again.
	for name := range t.stored {
		renewed[name] = len(t.migrations) > 0
	}
	for _, object := range t.objects {
		r, drifted := t.records[object.Name], len(t.drift(object.Name)) > 0
		differs := r.State != applied || r.Checksum != object.Checksum()
		switch {
		case differs || object.Uses(functions) || drifted && t.Overwrite || t.staleLogin && object.SQL.NeedsLogin():
			if object.Kind == sqltext.Function {
				functions[object.Name] = true
			}
			if differs && !object.IsGenerated() {
				t.checkOrigin(r)
			}
		case object.Kind == sqltext.View && object.Uses(renewed) && !drifted:
		default:
			continue
		}
		renewed[object.Name] = true
		t.apply = append(t.apply, object)
	}
	t.addFunctionsInUse()
	for _, object := range t.apply {
		t.checkReplaceable(object)
	}
	for _, object := range t.objects {
		if drift := t.drift(object.Name); len(drift) > 0 && !renewed[object.Name] {
			t.note("%s was %s on the server and is left so: --overwrite restores it from %s", object.Name, describeDrift(drift), object.Path)
		}
	}
}

// addFunctionsInUse restores a function that the run is about to inline, if the server no longer has it as applied.
func (t *target) addFunctionsInUse() {
	chosen, used := map[string]bool{}, map[string]bool{}
	for _, object := range t.apply {
		chosen[object.Name] = true
	}
	for _, object := range slices.Backward(t.objects) {
		isUsedFunction := object.Kind == sqltext.Function && used[object.Name]
		if isUsedFunction && len(t.drift(object.Name)) > 0 {
			chosen[object.Name] = true
		}
		if isUsedFunction || chosen[object.Name] {
			for _, name := range object.Mentions {
				used[name] = true
			}
		}
	}
	t.apply = t.objects.Where(func(o sqlfiles.Object) bool { return chosen[o.Name] })
}

func (t *target) checkReplaceable(object sqlfiles.Object) {
	r := t.records[object.Name]
	_, madeByMigration := t.stored[object.Name]
	switch drift := t.drift(object.Name); {
	case object.Kind == sqltext.Function && !r.isOurs():
		// Another skyhouse database on the server may have made it, and has inlined it already.
		if t.server.functions.has(object.Name) && !strings.HasPrefix(object.Name, "skyhouse_") && !t.Overwrite {
			t.refuse("function %s exists and skyhouse did not create it (%s would): rename one, or add --overwrite", object.Name, object.Path)
		}
	case r.Kind == kindStored && r.isOurs() && !madeByMigration:
		t.refuse("%s would replace %s, which stores data: give it another name", object.Path, object.Name)
	case len(drift) > 0 && !t.Overwrite && (object.Kind != sqltext.Function || drift[0] != driftDropped):
		t.refuse("%s was %s on the server, which %s would undo: put the change in the file if it is wanted, then add --overwrite", object.Name, describeDrift(drift), object.Path)
	case object.Kind != sqltext.Function:
		t.checkOwner(object.Name, object.Path)
	}
	if t.affectsInserts(object) || t.affectsInserts(t.liveObject(object.Name)) {
		t.require(lease.NoInsertRunning)
	}
}

func (t *target) affectsInserts(object sqlfiles.Object) bool {
	if t.isFront() {
		return object.IsDistributed()
	}
	return object.RunsOnInsert() || object.Kind == sqltext.Dictionary
}

func (t *target) liveObject(name string) sqlfiles.Object {
	return sqlfiles.NewObject(sqlfiles.File{Path: name, SQL: t.tables[name]})
}

// findRemoved lists our objects whose files are gone.
func (t *target) findRemoved() {
	var gone sqlfiles.Objects
	for _, r := range t.sortedRecords() {
		if _, wanted := t.objects.Find(r.Name); wanted || !r.isObject() || !r.isOurs() || t.skipped[r.Name] {
			continue
		}
		object := t.liveObject(r.Name)
		object.Name = r.Name
		gone = append(gone, object)
		t.checkRemovable(r)
	}
	t.dropAll(gone)
}

func (t *target) checkRemovable(r record) {
	_, followsMigration := t.storedBehind()[r.Name]
	if drift := t.drift(r.Name); t.elsewhere[r.Name] && len(drift) > 0 && drift[0] != driftDropped && !t.Overwrite {
		t.refuse("%s was changed on %s, which moving it would undo: put the change in the file if it is wanted, then add --overwrite", r.Name, t.node.Address)
	}
	if object, _ := t.Tree.Objects.Find(r.Name); t.elsewhere[r.Name] && object.Checksum() != r.Checksum {
		t.checkOrigin(r)
	}
	if followsMigration || t.elsewhere[r.Name] {
		return
	}
	t.checkOrigin(r)
	if t.tables.has(r.Name) && !t.AllowDrop {
		t.refuse("%s is gone from %s: add --allow-drop to drop %s", r.File, t.Tree.Origin, r.Name)
	}
}

// storedBehind returns the records of the stored tables that a front database has, or had, a Distributed table for.
func (t *target) storedBehind() map[string]record {
	if !t.isFront() {
		return nil
	}
	stored := maps.Clone(t.behind.records)
	maps.DeleteFunc(stored, func(_ string, r record) bool { return r.Kind != kindStored })
	return stored
}

// dropAll adds live objects to those to drop, users before what they use.
func (t *target) dropAll(gone sqlfiles.Objects) {
	if slices.ContainsFunc(gone, t.affectsInserts) {
		t.require(lease.NoInsertRunning)
	}
	if sorted, err := gone.Sorted(); err == nil {
		gone = sorted
	}
	for _, object := range slices.Backward(gone) {
		t.drop = append(t.drop, object.Name)
	}
}

// checkOrigin keeps the built-in copy from undoing what a folder or a newer binary did.
func (t *target) checkOrigin(r record) {
	if r.State == "" || t.Tree.Origin != sqlfiles.BuiltIn || t.Overwrite {
		return
	}
	if r.Origin != sqlfiles.BuiltIn {
		t.refuse("%s was last changed from %s, which the built-in copy would undo: use --dir, or add --overwrite", r.Name, r.Origin)
	} else if isOlder(t.Version, r.BinaryVersion) {
		t.refuse("%s was last changed by skyhouse %s, which this older %s would undo: use the newer binary, or add --overwrite", r.Name, r.BinaryVersion, t.Version)
	}
}

func describeOrigin(r record) string {
	if r.Origin == sqlfiles.BuiltIn {
		return "the built-in copy of skyhouse " + r.BinaryVersion
	}
	return r.Origin
}

func describeDrift(drift []string) string {
	switch drift[0] {
	case driftDropped:
		return "dropped"
	case driftDefinition:
		return "changed"
	}
	return "changed (" + strings.Join(drift, ", ") + ")"
}
