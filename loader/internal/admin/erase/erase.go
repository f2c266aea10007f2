// Package erase masks what is already stored: one value, or whatever the mask rules match.
//
// It rewrites whole partitions beside their tables and swaps them in. A mutation could not change a key,
// and would keep the value in its own text. The functions in views/masks say how a text is masked.
package erase

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"skyhouse/loader/internal/admin/catalog"
	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/common/database"
)

// A value has this many bytes. A shorter one is a part of many ids and words.
const (
	MinValueBytes = 5
	MaxValueBytes = 4096
)

// rounds bounds how often the tables are rewritten. A refreshable view can copy the value once more from a table that still had it.
const rounds = 3

// CheckValue refuses a value that cannot be erased. Its errors do not quote it.
func CheckValue(value string) error {
	switch {
	case len(strings.Trim(value, " *")) < MinValueBytes:
		return fmt.Errorf("the value has fewer than %d bytes, so it would match almost everything", MinValueBytes)
	case len(value) > MaxValueBytes:
		return fmt.Errorf("the value has more than %d bytes: erase a part of it that is unique", MaxValueBytes)
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return errors.New("the value is not UTF-8 text")
	}
	return nil
}

// A Place is a column that holds the value, on all shards together.
type Place struct {
	Table, Column string
	Rows          uint64
	// Obstacle says why it cannot be rewritten, if it cannot.
	Obstacle string
}

// An Eraser works on all nodes.
type Eraser struct {
	Nodes *nodes.Set
	// Value is empty to apply the mask rules.
	Value string
	Say   func(line string)
}

// A finding is what one table holds on one node.
type finding struct {
	table
	node       *nodes.Node
	places     []Place
	partitions []string
}

// with defines _masks.
func (e *Eraser) with() string {
	if e.Value == "" {
		return "WITH assumeNotNull((SELECT masks FROM current_masks)) AS _masks"
	}
	return "WITH assumeNotNull((SELECT skyhouse_masks_for(erased) FROM _erased)) AS _masks"
}

// context sends the value as a table beside the query, which keeps it out of the query log.
func (e *Eraser) context(ctx context.Context, node *nodes.Node) context.Context {
	value, _ := ext.NewTable("_erased", ext.Column("erased", "String")) // Its type is known.
	_ = value.Append(e.Value)
	return clickhouse.Context(ctx, clickhouse.WithExternalTable(value), clickhouse.WithSettings(node.Release().Known(clickhouse.Settings{
		"enable_analyzer": 1, "async_insert": 0, "max_partitions_per_insert_block": 0, "max_execution_time": 0, "max_query_size": 16 << 20,
		"alter_sync": 2, "use_query_cache": 0, "max_table_size_to_drop": 0, "max_partition_size_to_drop": 0, "final": 0,
		"read_overflow_mode": "throw", "group_by_overflow_mode": "throw", "max_expanded_ast_elements": 10_000_000,
		"short_circuit_function_evaluation": "force_enable", "output_format_json_escape_forward_slashes": 0,
		"max_block_size": 8192, "log_queries": 0,
	})))
}

// hide keeps the value out of an error. ClickHouse quotes the constants of an expression that fails.
func (e *Eraser) hide(err error) error {
	if exception, ok := errors.AsType[*clickhouse.Exception](err); ok && e.Value != "" {
		cause, _, _ := strings.Cut(exception.Message, ": while executing")
		return fmt.Errorf("code %d: %s", exception.Code, strings.ReplaceAll(cause, e.Value, "***"))
	}
	return err
}

// Find returns where the value is.
func (e *Eraser) Find(ctx context.Context) ([]Place, error) {
	findings, err := e.find(ctx)
	return merge(findings), err
}

// Erase rewrites all that it can, waits until the old parts are gone from every replica, and returns where the value still is.
func (e *Eraser) Erase(ctx context.Context) (left []Place, err error) {
	lock, err := lease.Lock(ctx, e.Nodes.All, "erase", time.Minute)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	ctx = lock.Context()
	for round := 0; ; round++ {
		findings, err := e.find(ctx)
		if err == nil && round == 0 {
			err = e.record(ctx, findings)
		}
		if err != nil {
			return nil, err
		}
		mendable := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool {
			return f.node.Replica > 1 || !slices.ContainsFunc(f.places, func(p Place) bool { return p.Obstacle == "" })
		})
		if len(mendable) == 0 || round == rounds {
			return merge(findings), e.awaitOldParts(ctx)
		}
		for _, f := range mendable {
			if err := e.rewrite(ctx, f); err != nil {
				return nil, fmt.Errorf("rewrite %s on %s: %w", f.Name, f.node.Address, e.hide(err))
			}
		}
	}
}

// record comes first, so that skyhouse retry holds back even if we are interrupted.
func (e *Eraser) record(ctx context.Context, findings []finding) error {
	if e.Value == "" {
		return nil
	}
	var rows uint64
	for _, place := range merge(findings) {
		rows += place.Rows
	}
	return e.Nodes.All[0].FrontConn.Exec(ctx, fmt.Sprint("INSERT INTO erasures (rows) SETTINGS async_insert = 0, distributed_foreground_insert = 1 SELECT ", rows))
}

func (e *Eraser) find(ctx context.Context) (findings []finding, err error) {
	for _, node := range e.Nodes.All {
		if node.Down != nil {
			return nil, fmt.Errorf("every node of the cluster must be up: %w", node.Down)
		}
		tables, err := e.tables(ctx, node)
		if err != nil {
			return nil, err
		}
		for _, t := range tables {
			f, err := e.search(ctx, node, t)
			if err != nil {
				return nil, fmt.Errorf("search %s on %s: %w", t.Name, node.Address, e.hide(err))
			}
			if len(f.places) > 0 {
				findings = append(findings, f)
			}
		}
	}
	return findings, nil
}

// tables lists those of the schema's databases, and those in others that an insert reaches.
// Sources come before what is computed from them on a schedule.
func (e *Eraser) tables(ctx context.Context, node *nodes.Node) (tables []table, err error) {
	var outside []struct {
		Database string `ch:"database"`
		Name     string `ch:"name"`
	}
	err = node.Conn.Select(ctx, &outside, `
		SELECT database, name FROM system.tables
		WHERE database NOT IN ($1, $2) AND concat(database, '.', name) IN (SELECT table FROM fed_tables)`, node.Database, node.Front)
	var all catalog.Tables
	read := func(databaseName string, names ...string) {
		if err == nil {
			var found catalog.Tables
			found, err = catalog.Read(ctx, node.Server, databaseName, names...)
			all = append(all, found...)
		}
	}
	for _, name := range slices.Compact([]string{node.Database, node.Front}) {
		read(name)
	}
	for _, t := range outside {
		read(t.Database, t.Name)
	}
	for _, t := range all {
		isOurs := strings.HasPrefix(t.Name, "schema_") || e.Value == "" && (strings.HasPrefix(t.Name, "setting_") || t.Name == "loader_attempts")
		if sqlfiles.StoresData(t.Engine) && t.Engine != "Set" && !isOurs {
			tables = append(tables, table{t})
		}
	}
	slices.SortStableFunc(tables, func(a, b table) int { return writtenOnSchedule(a) - writtenOnSchedule(b) })
	return tables, err
}

func writtenOnSchedule(t table) int {
	if strings.HasSuffix(t.Engine, "ReplacingMergeTree") {
		return 1
	}
	return 0
}

func (e *Eraser) search(ctx context.Context, node *nodes.Node, t table) (f finding, err error) {
	f = finding{table: t, node: node}
	columns := slices.DeleteFunc(slices.Clone(t.Columns), func(c catalog.Column) bool { return t.holdsValue(c) == "" })
	if strings.HasPrefix(t.Engine, "Replicated") {
		if err := node.Conn.Exec(ctx, "SYSTEM SYNC REPLICA "+t.id()+" LIGHTWEIGHT"); err != nil {
			return f, err
		}
	}
	var hasRows bool
	if err := node.Conn.QueryRow(ctx, "SELECT count() > 0 FROM (SELECT 1 FROM "+t.id()+" LIMIT 1) SETTINGS apply_deleted_mask = 0").Scan(&hasRows); err != nil || !hasRows {
		return f, err
	}
	// The exact test is dear even to plan, so a quick one picks its columns.
	if e.Value != "" {
		if columns, _, _, err = e.count(ctx, node, t, columns, mayHoldValue); err != nil {
			return f, err
		}
	}
	columns, counts, partitions, err := e.count(ctx, node, t, columns, t.holdsValue)
	for i, c := range columns {
		f.places = append(f.places, Place{Table: t.shownName(node), Column: c.Name, Rows: counts[i], Obstacle: t.obstacle(c)})
	}
	f.partitions = partitions
	return f, err
}

// count returns the columns that pass a test in some row, in how many each does, and the partitions of those rows.
func (e *Eraser) count(ctx context.Context, node *nodes.Node, t table, columns []catalog.Column, test func(catalog.Column) string) (
	passed []catalog.Column, counts []uint64, partitions []string, err error,
) {
	if len(columns) == 0 {
		return nil, nil, nil, nil
	}
	partition, tests := "''", make([]string, len(columns))
	if strings.HasSuffix(t.Engine, "MergeTree") {
		partition = "toString(_partition_id)"
	}
	for i, c := range columns {
		tests[i] = test(c)
	}
	var all []uint64
	// Rows that a DELETE has only hidden are still on disk.
	err = node.Conn.QueryRow(e.context(ctx, node), fmt.Sprintf(`%s
		SELECT sumForEach(_hits), groupUniqArrayIf(_place, has(_hits, 1))
		FROM (SELECT CAST([%s], 'Array(UInt64)') AS _hits, %s AS _place FROM %s AS stored)
		SETTINGS apply_deleted_mask = 0`,
		e.with(), strings.Join(tests, ", "), partition, t.id())).Scan(&all, &partitions)
	for i, count := range all {
		if count > 0 {
			passed, counts = append(passed, columns[i]), append(counts, count)
		}
	}
	return passed, counts, partitions, err
}

func (t table) shownName(node *nodes.Node) string {
	if t.Database == node.Database {
		return t.Name
	}
	return t.Database + "." + t.Name
}

func (t table) obstacle(c catalog.Column) string {
	switch _, ok := t.rewritten(c); {
	case !strings.HasSuffix(t.Engine, "MergeTree"):
		return "the engine " + t.Engine + " has no partitions to replace"
	case !ok:
		return "a column of this type cannot be rewritten"
	case strings.HasPrefix(t.Name, "setting_") && strings.HasSuffix(t.Name, "_rules"):
		return "a rule names it: delete that rule"
	}
	return ""
}

// merge adds up the shards. A replica counts only if it has more than the first.
func merge(findings []finding) []Place {
	type key struct{ table, column, obstacle string }
	byShard := map[key]map[int]uint64{}
	for _, f := range findings {
		for _, p := range f.places {
			k := key{p.Table, p.Column, p.Obstacle}
			if byShard[k] == nil {
				byShard[k] = map[int]uint64{}
			}
			byShard[k][f.node.Shard] = max(byShard[k][f.node.Shard], p.Rows)
		}
	}
	var places []Place
	for k, shards := range byShard {
		place := Place{Table: k.table, Column: k.column, Obstacle: k.obstacle}
		for rows := range maps.Values(shards) {
			place.Rows += rows
		}
		places = append(places, place)
	}
	slices.SortFunc(places, func(a, b Place) int { return slices.Compare([]string{a.Table, a.Column}, []string{b.Table, b.Column}) })
	return places
}

func stagingDatabase(node *nodes.Node) string {
	return database.Identifier("skyhouse_erase_" + node.Database)
}
