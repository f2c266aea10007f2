package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

// fit turns a migration into what this node runs. It may be nothing.
func (t *target) fit(statement sqltext.Statement) sqltext.Statement {
	if statement = statement.For(t.node.Release()); !t.fills(statement) {
		if statement.StartsWith("INSERT") {
			return sqltext.Statement{}
		}
		statement = statement.Unfilled()
	}
	if t.node.Replica > 1 && t.isPassedOn(statement) {
		return sqltext.Statement{}
	}
	if statement = t.onPolicy(statement); t.node.Replicated {
		return t.replicated(statement)
	}
	return statement
}

// isPassedOn reports whether the first replica gives a change to the others, where running it too would apply it twice.
func (t *target) isPassedOn(statement sqltext.Statement) bool {
	if statement.Altered() == "" {
		return statement.StartsWith("DELETE", "UPDATE")
	}
	engine, _ := t.tablesAfter()[statement.Altered()].Engine()
	return strings.HasSuffix(engine, "MergeTree") && !statement.Alters("MODIFY SETTING", "RESET SETTING", "MODIFY COMMENT", "COMMENT COLUMN")
}

// fills reports whether this node writes the rows of a migration: each shard
// those that come from its own tables, and only the first shard any others.
func (t *target) fills(statement sqltext.Statement) bool {
	if !statement.StartsWith("INSERT") && statement.Header().Kind != sqltext.Table {
		return true
	}
	ownTables := slices.DeleteFunc(statement.Selection().Mentions(t.database), func(name string) bool {
		_, touched := t.stored[name]
		return !touched && !t.tables.has(name)
	})
	return t.node.Replica == 1 && (t.node.Shard == 1 || len(ownTables) > 0)
}

func (t *target) replicated(statement sqltext.Statement) sqltext.Statement {
	engine, arguments := statement.Engine()
	window := statement.Setting(plainWindow)
	switch {
	case isPlainMergeTree(engine):
		path := t.node.KeeperPath(t.Nodes.Cluster, statement.Header().Name)
		statement = statement.WithEngine("Replicated"+engine, append([]string{database.Literal(path), database.Literal(t.server.replicaName)}, arguments...)...)
		window = cmp.Or(window, "0")
	case statement.StartsWith("DROP TABLE") && !statement.Has("SYNC", "SETTINGS"):
		return sqltext.Of(statement.String() + " SYNC") // Or its path in Keeper stays taken for minutes.
	case window == "":
		return statement
	}
	return statement.WithSetting(replicatedWindow+"_seconds", windowSeconds).WithSetting(replicatedWindow, window)
}

func isPlainMergeTree(engine string) bool {
	return strings.HasSuffix(engine, "MergeTree") && !strings.HasPrefix(engine, "Replicated")
}

// keepTokensAsLong gives a table that was converted to a replicated one the window that it had. ClickHouse's default is an hour.
func (t *target) keepTokensAsLong() {
	for _, r := range t.sortedRecords() {
		table := t.tables[r.Name]
		if engine, _ := table.Engine(); r.Kind != kindStored || !strings.HasPrefix(engine, "Replicated") || table.Setting(replicatedWindow) != "" {
			continue
		}
		window := cmp.Or(table.Setting(plainWindow), "0")
		t.copies = append(t.copies, t.alter(r.Name, fmt.Sprintf("MODIFY SETTING %s = %s, %[1]s_seconds = %[3]s", replicatedWindow, window, windowSeconds)))
		r.State, r.OwnChanges = applying, t.drift(r.Name)
		t.stored[r.Name] = r
	}
}
