package rebuild

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
)

// A table is a row of system.tables, so it may be a view or a dictionary too.
type table struct {
	Database     string   `ch:"database"`
	Name         string   `ch:"name"`
	UUID         string   `ch:"id"`
	Engine       string   `ch:"engine"`
	Definition   string   `ch:"create_table_query"`
	Query        string   `ch:"as_select"`
	PartitionKey string   `ch:"partition_key"`
	SortingKey   string   `ch:"sorting_key"`
	Readers      []string `ch:"readers"` // The materialized views that an insert here sets off.

	Target  string // What a materialized view fills, if that is in the catalog's own database.
	columns []column
}

type column struct {
	Table          string `ch:"table"`
	Name           string `ch:"name"`
	Type           string `ch:"type"`
	DefaultKind    string `ch:"default_kind"`
	Default        string `ch:"default_expression"`
	InPartitionKey bool   `ch:"in_partition_key"`
	InSortingKey   bool   `ch:"in_sorting_key"`
}

// A catalog is the live schema of one node's database.
type catalog struct {
	database string
	tables   []*table // By name, with the views of other databases that write to this one.
}

func readCatalog(ctx context.Context, node *nodes.Node) (*catalog, error) {
	var tables []table
	err := node.Server.Select(ctx, &tables, `
		WITH ? AS _here
		SELECT
			database, name, toString(uuid) AS id, engine, create_table_query, as_select, partition_key, sorting_key,
			arrayFilter((reader, place) -> place = _here, dependencies_table, dependencies_database) AS readers
		FROM system.tables
		WHERE database = _here OR engine = 'MaterializedView'
		ORDER BY name`, node.Database)
	if err != nil {
		return nil, fmt.Errorf("read system.tables on %s: %w", node.Address, err)
	}
	var columns []column
	err = node.Server.Select(ctx, &columns, `
		SELECT table, name, type, default_kind, default_expression,
			toBool(is_in_partition_key) AS in_partition_key, toBool(is_in_sorting_key) AS in_sorting_key
		FROM system.columns
		WHERE database = ?
		ORDER BY table, position`, node.Database)
	if err != nil {
		return nil, fmt.Errorf("read system.columns on %s: %w", node.Address, err)
	}
	c := &catalog{database: node.Database}
	for i := range tables {
		t := &tables[i]
		if targetDatabase, target := sqltext.Of(t.Definition).Target(); targetDatabase == c.database {
			t.Target = target
		} else if t.Engine == "MaterializedView" && target == "" && t.Database == c.database {
			t.Target = ".inner_id." + t.UUID
		}
		if t.Database == c.database || t.Target != "" {
			c.tables = append(c.tables, t)
		}
	}
	for _, column := range columns {
		if t := c.find(column.Table); t != nil {
			t.columns = append(t.columns, column)
		}
	}
	return c, nil
}

func (c *catalog) where(keep func(*table) bool) []*table {
	return slices.DeleteFunc(slices.Clone(c.tables), func(t *table) bool { return !keep(t) })
}

// first returns the first table of the catalog's own database that matches, or nil.
func (c *catalog) first(matches func(*table) bool) *table {
	if at := slices.IndexFunc(c.tables, func(t *table) bool { return t.Database == c.database && matches(t) }); at >= 0 {
		return c.tables[at]
	}
	return nil
}

func (c *catalog) find(name string) *table {
	return c.first(func(t *table) bool { return t.Name == name })
}

// sourceOf returns the table whose inserts set off a materialized view, or nil.
func (c *catalog) sourceOf(view *table) *table {
	return c.first(func(t *table) bool { return view.Database == c.database && slices.Contains(t.Readers, view.Name) })
}

// mentionedBy returns the tables and dictionaries that a view uses.
func (c *catalog) mentionedBy(view *table) []*table {
	names := sqltext.Of(view.Query).Mentions(c.database)
	return c.where(func(t *table) bool { return t.Database == c.database && slices.Contains(names, t.Name) })
}

func (t *table) id() string {
	return database.Identifier(t.Database) + "." + database.Identifier(t.Name)
}

func (t *table) isStored() bool { return strings.HasSuffix(t.Engine, "MergeTree") }

func (t *table) isReplicated() bool { return strings.HasPrefix(t.Engine, "Replicated") }

// keepsRows reports whether merges leave the rows as they were inserted.
func (t *table) keepsRows() bool { return strings.TrimPrefix(t.Engine, "Replicated") == "MergeTree" }

func (t *table) isLanding() bool {
	return slices.Contains(ledger.LandingTables, t.Name)
}

func (t *table) column(name string) (column, bool) {
	if at := slices.IndexFunc(t.columns, func(c column) bool { return c.Name == name }); at >= 0 {
		return t.columns[at], true
	}
	return column{}, false
}

func (t *table) has(name string) bool {
	_, found := t.column(name)
	return found
}

// names quotes and lists the columns that keep accepts.
func (t *table) names(keep func(column) bool) string {
	var names []string
	for _, c := range t.columns {
		if keep(c) {
			names = append(names, c.id())
		}
	}
	return strings.Join(names, ", ")
}

// hasLoadTime reports whether each row tells which batch brought it.
func (t *table) hasLoadTime() bool {
	c, _ := t.column("loaded_at")
	return t.keepsRows() && strings.HasPrefix(c.Type, "DateTime64(3")
}

// timeColumn returns the column that gives each row its day. It must be one that no merge can change.
func (t *table) timeColumn() (column, bool) {
	sortedBy := sqltext.List(t.SortingKey)
	for _, inKey := range []func(column) bool{
		func(c column) bool { return c.InPartitionKey },
		func(c column) bool { return c.InSortingKey },
	} {
		for _, c := range t.columns {
			survivesMerges := t.keepsRows() || t.isPartitionedByDayOf(c) || slices.Contains(sortedBy, c.Name) || slices.Contains(sortedBy, c.id())
			if c.isTime() && inKey(c) && survivesMerges {
				return c, true
			}
		}
	}
	return column{}, false
}

func (t *table) isPartitionedByDayOf(c column) bool {
	return t.PartitionKey == "toDate("+c.Name+", 'UTC')" || c.isDate() && t.PartitionKey == c.Name
}

func (c column) id() string { return database.Identifier(c.Name) }

func (c column) isTime() bool { return strings.HasPrefix(c.Type, "Date") }

func (c column) isDate() bool { return c.Type == "Date" || c.Type == "Date32" }

func (c column) isInsertable() bool {
	return c.DefaultKind != "ALIAS" && c.DefaultKind != "MATERIALIZED"
}

func (c column) isReadable() bool { return c.DefaultKind != "EPHEMERAL" }

func (c column) isStored() bool { return c.isReadable() && c.DefaultKind != "ALIAS" }

// day is the expression for the day of a time column.
func (c column) day() string {
	if c.isDate() {
		return c.id()
	}
	return "toDate(" + c.id() + ", 'UTC')"
}

// receiving returns the rows of a query as this table would see them
// inserted: matched by name, cast, and with defaults for the rest.
func (t *table) receiving(query string, provided func(name string) bool) string {
	var expressions []string
	for _, c := range t.columns {
		value := c.Default
		if provided(c.Name) && c.isInsertable() {
			value = c.id()
		} else if value == "" {
			value = "defaultValueOfTypeName(" + database.Literal(c.Type) + ")"
		}
		expressions = append(expressions, fmt.Sprintf("CAST(%s, %s) AS %s", value, database.Literal(c.Type), c.id()))
	}
	return fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(expressions, ", "), query)
}
