package migrate

import (
	"context"
	"fmt"
	"slices"

	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

// ToCluster makes the database of one node the first shard of the cluster, and then runs Up.
// Its stored tables move to the local database by a rename. What stays becomes the front
// database, so the publishers and a DBA's own views go on reading tables of the same names.
func (m *Migrator) ToCluster(ctx context.Context) (*Plan, error) {
	if err := m.checkNodesUp(&Plan{need: lease.NoBatchUnfinished}); err != nil {
		return nil, err
	}
	first := m.Nodes.All[0]
	tables, err := readTables(ctx, first, first.Front)
	switch {
	case err != nil:
		return nil, err
	case tables.stores(migrationsTable):
		err = m.moveToLocal(ctx, first)
	default:
		// An earlier run may have moved the tables and got no further.
		if tables, err = readTables(ctx, first, first.Database); err == nil && len(tables) == 0 {
			err = refusal([]string{fmt.Sprintf("%s has no schema in %s: list the node that holds the data as the first shard of %s", first.Address, first.Front, m.Nodes.Cluster)})
		}
	}
	if err != nil {
		return nil, err
	}
	return m.Up(ctx)
}

func (m *Migrator) moveToLocal(ctx context.Context, first *nodes.Node) error {
	alone := *m
	alone.Nodes, alone.movesToCluster = first.Alone(), true
	plan, err := alone.run(ctx, "migrate to-cluster", func(ctx context.Context) (*Plan, error) {
		s, err := alone.survey(ctx)
		if err != nil {
			return nil, err
		}
		old, local := s.locals[0], &target{Migrator: m, node: first, database: first.Database, conn: first.Conn}
		if err := local.read(ctx); err != nil {
			return nil, err
		}
		front, err := m.Tree.FrontObjects(m.Nodes.Cluster, first.Database, nil)
		if err != nil {
			return nil, err
		}
		if first.Replicated {
			old.refuse("the first shard has replicas, and the tables of %s are not replicated: list it alone in its shard for now", first.Address)
		}
		// A run that was cut short has checked this, and has dropped views since.
		if !local.paused {
			old.checkCanMove(local)
			old.require(lease.NoBatchUnfinished)
		}
		plan, err := newPlan(s.locals)
		if err != nil {
			return nil, err
		}
		plan.held, plan.steps = alone.Nodes.All, slices.Concat(local.setup, old.moveSteps(local, front))
		plan.need = max(plan.need, lease.NoInsertRunning)
		return plan, nil
	})
	if err != nil {
		return err
	}
	// Only now, since the lock was in one of them. Without them the database no longer passes for that of one node.
	old := plan.targets[0]
	return execute(ctx, []step{old.step("", "DROP TABLE IF EXISTS "+leasesTable+", "+migrationsTable+" SETTINGS check_table_dependencies = 0")})
}

// checkCanMove makes sure that the files describe all that rows pass through, since each shard gets it from them.
func (t *target) checkCanMove(local *target) {
	if !local.isEmpty() {
		t.refuse("%s exists already: drop or rename it", local.database)
	}
	for _, d := range slices.Concat(t.migrationDifferences(), t.objectDifferences()) {
		if d.State != "drift" {
			t.refuse("%s is %s: run `skyhouse migrate up` without --cluster first", d.Name, d.State)
			return
		}
	}
	for _, name := range t.tables.names() {
		switch r, drift := t.records[name], t.drift(name); {
		case t.liveObject(name).RunsOnInsert() && (!r.isOurs() || !r.isObject()):
			t.refuse("%s is not in views/, so no shard would have it: drop it, and put it in a file there", name)
		case r.isOurs() && (r.isObject() && len(drift) > 0 || slices.Contains(drift, "columns")):
			t.refuse("%s was %s on the server, which the other shards would lack: put the change in a file", name, describeDrift(drift))
		case len(drift) > 0:
			t.note("%s was %s on the server: make the same change on the other shards", name, describeDrift(drift))
		}
	}
}

// moveSteps can be run again from any point.
func (t *target) moveSteps(local *target, front sqlfiles.Objects) []step {
	steps := []step{t.step("", pauseLoaders()), local.step("", pauseLoaders()), local.step("", writeVersion(t.version, false))}
	var moved, gone []record
	for _, object := range slices.Backward(t.objects) {
		// Those that views/cluster overrides are replaced by Up.
		if _, stays := front.Find(object.Name); !stays && object.Kind != sqltext.Function {
			steps = append(steps, t.step(object.Path, dropStatement(object.Name, object.SQL)))
			gone = append(gone, t.records[object.Name])
		}
	}
	for _, r := range t.sortedRecords() {
		if !r.isObject() && r.isOurs() {
			moved = append(moved, r)
		}
		if r.Kind == kindStored && r.isOurs() && t.tables.has(r.Name) {
			steps = append(steps, t.step("", fmt.Sprintf("RENAME TABLE %s TO %s.%[1]s SETTINGS check_table_dependencies = 0", database.Identifier(r.Name), database.Identifier(local.database))))
		}
	}
	steps = append(steps, local.step("", fmt.Sprintf("INSERT INTO %[1]s SELECT * FROM %s.%[1]s FINAL WHERE kind IN (%[3]s) AND state != %s",
		objectsTable, database.Identifier(t.database), literals(kindMigration, kindStored), literals(removed))))
	gone = append(gone, moved...)
	for i := range gone {
		gone[i].State = removed
	}
	return append(steps, t.step("", writeRecords(gone)))
}
