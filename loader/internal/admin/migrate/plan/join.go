package migrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

// replication is what one replica knows of its shard.
type replication struct {
	paths   map[string]string // Of each table in Keeper.
	down    []string          // Replicas that Keeper lists, and that are not connected.
	lacking []string          // Tables with parts that it has yet to fetch.
}

func (t *target) readReplication(ctx context.Context) (r replication, err error) {
	err = t.node.Server.QueryRow(ctx, `
		SELECT
			mapFromArrays(groupArray(table), groupArray(zookeeper_path)),
			groupUniqArrayArray(mapKeys(mapFilter((_, is_active) -> NOT is_active, replica_is_active))),
			arraySort(groupArrayIf(table, inserts_in_queue > 0 AND NOT endsWith(table, '_deliveries') AND table != 'rollup_minutes'))
		FROM system.replicas WHERE database = ?`, t.database).Scan(&r.paths, &r.down, &r.lacking)
	if err != nil {
		return r, fmt.Errorf("read system.replicas on %s: %w", t.node.Address, err)
	}
	return r, nil
}

// joinShard makes a new replica, or one that lost its disk, copy the tables of another.
// It cannot run the migrations: Keeper refuses a CREATE that later ALTERs have outdated.
func (t *target) joinShard(ctx context.Context, locals []*target) error {
	if !t.node.Replicated {
		return nil
	}
	for _, name := range t.tables.names() {
		if engine, _ := t.tables[name].Engine(); isPlainMergeTree(engine) && t.records[name].Kind == kindStored {
			t.refuse("shard %d has replicas, but %s.%s on %s is not replicated: convert the tables first (docs/cluster.md)", t.node.Shard, t.database, name, t.node.Address)
			return nil
		}
	}
	at := slices.IndexFunc(locals, func(other *target) bool {
		return other.node.Shard == t.node.Shard && other.version > 0 && !other.joins
	})
	if t.version > 0 || at < 0 {
		return nil
	}
	elder := locals[at]
	shard, err := elder.readReplication(ctx)
	if err != nil {
		return err
	}
	t.joins, t.version, t.dirty = true, elder.version, elder.dirty
	t.forgetLostReplicas(elder, shard)
	for _, r := range elder.sortedRecords() {
		table := elder.tables[r.Name]
		if r.Kind != kindStored || table.IsEmpty() {
			continue
		}
		if path, replicated := shard.paths[r.Name]; replicated {
			engine, _ := table.Engine()
			_, arguments := table.Unreplicated().Engine()
			table = table.WithEngine(engine, append([]string{database.Literal(path), database.Literal(t.server.replicaName)}, arguments...)...)
			table = withReplicatedWindow(table)
		}
		t.checkOwner(r.Name, r.File)
		if !t.tables.has(r.Name) {
			t.tables[r.Name] = table
			t.copies = append(t.copies, t.step(r.File, table.String()))
		}
		r.State, r.OwnChanges = applying, elder.drift(r.Name)
		t.stored[r.Name] = r
	}
	t.copies = append(t.copies, t.step("", writeVersion(t.version, t.dirty)))
	return nil
}

// forgetLostReplicas frees the name of a replica that returns with an empty disk, and ends the wait for its parts.
// A join needs every node, so a replica that is down in Keeper is no longer in the cluster.
func (t *target) forgetLostReplicas(elder *target, shard replication) {
	if len(shard.down) > 0 && len(shard.lacking) > 0 && !t.AllowDrop {
		t.refuse("%s lacks parts of %s that a lost replica may have had alone: wait until system.replication_queue is empty there. "+
			"If it stays so, bring that replica's disk back, or add --allow-drop and then run `skyhouse check`",
			elder.node.Address, strings.Join(shard.lacking, ", "))
	}
	for _, name := range shard.down {
		t.copies = append(t.copies, elder.step("", "SYSTEM DROP REPLICA "+database.Literal(name)+" FROM DATABASE "+database.Identifier(t.database)))
	}
}

func withReplicatedWindow(table sqltext.Statement) sqltext.Statement {
	if table.Setting(replicatedWindow) != "" {
		return table
	}
	return table.WithSetting(replicatedWindow+"_seconds", windowSeconds).WithSetting(replicatedWindow, cmp.Or(table.Setting(plainWindow), "0"))
}
