package migrate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/scratch"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

// catalog holds CREATE statements, as the server gives them back, by name.
type catalog map[string]sqltext.Statement

func (c catalog) has(name string) bool { return !c[name].IsEmpty() }

func (c catalog) stores(name string) bool {
	engine, _ := c[name].Engine()
	return sqlfiles.StoresData(engine)
}

func (c catalog) names() []string { return slices.Sorted(maps.Keys(c)) }

// server is what matters of a node outside our databases.
type server struct {
	hasKafka  bool
	hasLogin  bool
	functions catalog
	// replicaName is the macro that names the server in Keeper. A literal would break a copied CREATE.
	replicaName string
}

func readServer(ctx context.Context, node *nodes.Node) (*server, error) {
	if err := cmp.Or(node.CheckRelease(), node.CheckHosting(ctx)); err != nil {
		return nil, err
	}
	s := &server{}
	var collections []string
	if err := node.Server.QueryRow(ctx, "SELECT groupArray(name) FROM system.named_collections").Scan(&collections); err != nil {
		return nil, fmt.Errorf("read system.named_collections on %s: %w", node.Address, err)
	}
	if node.Replicated {
		err := node.Server.QueryRow(ctx, "SELECT if(countIf(macro = 'replica') > 0, '{replica}', '{server_uuid}') FROM system.macros").Scan(&s.replicaName)
		if err != nil {
			return nil, fmt.Errorf("read system.macros on %s: %w", node.Address, err)
		}
	}
	s.hasKafka, s.hasLogin = slices.Contains(collections, sqlfiles.KafkaCollection), slices.Contains(collections, scratch.LoginCollection)
	var err error
	s.functions, err = readCatalog(ctx, node, "SELECT name, "+reprinted("create_query")+" AS definition FROM system.functions WHERE origin = 'SQLUserDefined'")
	return s, err
}

// reprinted makes a definition comparable with one that another release of ClickHouse printed.
func reprinted(column string) string {
	return fmt.Sprintf("ifNull(formatQuerySingleLineOrNull(%s), %[1]s)", column)
}

func readCatalog(ctx context.Context, node *nodes.Node, query string, args ...any) (catalog, error) {
	var rows []struct {
		Name       string `ch:"name"`
		Definition string `ch:"definition"`
	}
	if err := node.Server.Select(ctx, &rows, query, args...); err != nil {
		return nil, fmt.Errorf("read the schema of %s: %w", node.Address, err)
	}
	c := catalog{}
	for _, row := range rows {
		c[row.Name] = sqltext.Of(row.Definition)
	}
	return c, nil
}

func readTables(ctx context.Context, node *nodes.Node, name string) (catalog, error) {
	return readCatalog(ctx, node, "SELECT name, "+reprinted("create_table_query")+" AS definition FROM system.tables WHERE database = ?", name)
}

// state is one database as it stands.
type state struct {
	tables  catalog // Views and dictionaries too.
	records map[string]record
	version int64
	dirty   bool
	paused  bool // An earlier run left the loaders paused.
}

func readState(ctx context.Context, node *nodes.Node, name string) (*state, error) {
	tables, err := readTables(ctx, node, name)
	if err != nil {
		return nil, err
	}
	s := &state{tables: tables, records: map[string]record{}}
	if err := s.checkBookkeeping(name); err != nil {
		return nil, err
	}
	prefix := database.Identifier(name) + "."
	var records []record
	if tables.has(objectsTable) {
		err = node.Server.Select(ctx, &records, "SELECT * REPLACE (toString(state) AS state, "+reprinted("definition")+" AS definition) FROM "+prefix+objectsTable+" FINAL")
	}
	for _, r := range records {
		s.records[r.Name] = r
	}
	if err == nil && tables.stores(migrationsTable) {
		err = node.Server.QueryRow(ctx, "SELECT greatest(argMax(version, sequence), 0), toBool(argMax(dirty, sequence)) FROM "+prefix+migrationsTable).Scan(&s.version, &s.dirty)
	}
	if err == nil && tables.stores(leasesTable) {
		err = node.Server.QueryRow(ctx, "SELECT toBool(count()) FROM "+prefix+leasesTable+" FINAL WHERE holder = "+database.Literal(lease.HalfAppliedHolder)+" AND expires_at > now64()").Scan(&s.paused)
	}
	if err != nil {
		return nil, fmt.Errorf("read the schema's records in %s on %s: %w", name, node.Address, err)
	}
	return s, nil
}

// checkBookkeeping refuses another program's tables of the same names as ours.
func (s *state) checkBookkeeping(databaseName string) error {
	for _, text := range bookkeeping {
		ours := sqltext.Of(text)
		name := ours.Header().Name
		if s.tables.has(name) && !isSubset(ours.ColumnNames(), s.tables[name].ColumnNames()) {
			return fmt.Errorf("%s.%s belongs to another program: give skyhouse a database of its own", databaseName, name)
		}
	}
	return nil
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(item string) bool { return !slices.Contains(all, item) })
}

func (s *state) sortedRecords() []record {
	return slices.SortedFunc(maps.Values(s.records), func(a, b record) int { return strings.Compare(a.Name, b.Name) })
}

// hasRun reports whether a migration is known to have ended.
func (s *state) hasRun(version int64) bool {
	return version < s.version || version == s.version && !s.dirty
}

func migrationName(version int64) string { return strconv.FormatInt(version, 10) }
