package snapshot

import (
	"slices"
	"time"

	"skyhouse/loader/internal/admin/catalog"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
)

// Bookkeeping is the tables of migrate itself. They are never replicated: each node records what was done to it.
var Bookkeeping = catalog.Definitions{
	MigrationsTable:    sqltext.Of(migrationsDefinition),
	OwnMigrationsTable: sqltext.Of(migrationsDefinition).Named(OwnMigrationsTable),
	ObjectsTable:       sqltext.Of(objectsDefinition),
	LeasesTable:        sqltext.Of(leasesDefinition),
}

const (
	migrationsDefinition = `CREATE TABLE IF NOT EXISTS schema_migrations
(
    version  Int64  COMMENT 'Number of the last migration, -1 for none',
    dirty    UInt8  COMMENT '1 if that migration began and is not known to have ended',
    sequence UInt64 COMMENT 'Epoch nanoseconds. The highest row counts'
)
ENGINE = MergeTree ORDER BY sequence
COMMENT 'Version of the schema, in the format of golang-migrate'`

	objectsDefinition = `CREATE TABLE IF NOT EXISTS schema_objects
(
    name           String COMMENT 'Name of the object, or number of the migration',
    kind           LowCardinality(String) COMMENT 'migration, stored (made by a migration), table, view, materialized view, dictionary or function',
    state          Enum8('applying' = 1, 'applied' = 2, 'removed' = 3) COMMENT 'applying: a run began to change it and has not ended',
    file           String COMMENT 'File that it came from',
    checksum       String COMMENT 'Digest of the statement in that file',
    origin         String COMMENT 'built-in, or the folder given to --dir',
    binary_version String COMMENT 'Version of skyhouse that applied it',
    file_schedule  String COMMENT 'Refresh period in the file, to tell it from one set on the server',
    own_changes    Array(String) COMMENT 'Parts of a stored table that had been changed on the server before this row',
    definition     String COMMENT 'CREATE statement as the server gave it back, to detect drift',
    recorded_at    DateTime64(6) DEFAULT now64(6) COMMENT 'When this row was written. The latest row of a name counts'
)
ENGINE = ReplacingMergeTree(recorded_at) ORDER BY name
COMMENT 'What skyhouse migrate applied, and from where'`

	leasesDefinition = `CREATE TABLE IF NOT EXISTS schema_leases
(
    holder      String COMMENT 'Host and process, or schema while the schema is half applied',
    kind        Enum8('lock' = 1, 'drain' = 2, 'pause' = 3) COMMENT 'lock: no other migration or rebuild. drain: loaders only finish begun batches. pause: loaders insert nothing',
    reason      String COMMENT 'What the holder is doing',
    expires_at  DateTime64(3) COMMENT 'The lease counts until then',
    recorded_at DateTime64(6) DEFAULT now64(6) COMMENT 'When this row was written. The latest row of a holder counts'
)
ENGINE = ReplacingMergeTree(recorded_at) ORDER BY holder
TTL toDateTime(recorded_at) + INTERVAL 7 DAY DELETE WHERE NOT startsWith(holder, 'schema')
COMMENT 'Locks between schema changes, and holds on the loaders'`
)

// The tables of the bookkeeping.
const (
	MigrationsTable    = string(sqlfiles.BuiltInSeries)
	OwnMigrationsTable = string(sqlfiles.OwnSeries)
	ObjectsTable       = "schema_objects"
	LeasesTable        = "schema_leases"
)

// A Record is a row of schema_objects.
type Record struct {
	Name          string    `ch:"name"`
	Kind          string    `ch:"kind"`
	State         string    `ch:"state"`
	File          string    `ch:"file"`
	Checksum      string    `ch:"checksum"`
	Origin        string    `ch:"origin"`
	BinaryVersion string    `ch:"binary_version"`
	FileSchedule  string    `ch:"file_schedule"`
	OwnChanges    []string  `ch:"own_changes"`
	Definition    string    `ch:"definition"`
	RecordedAt    time.Time `ch:"recorded_at"`
}

// The kinds and states of a record.
const (
	KindMigration = "migration"
	KindStored    = "stored"
	KindFunction  = "function"
	KindBase      = "base" // The built-in text from which a replacement began.
	KindRun       = "run"  // A `migrate down` that has not ended.

	Applying = "applying"
	Applied  = "applied"
	Removed  = "removed"
)

// IsObject reports whether it is of something that stores nothing.
func (r Record) IsObject() bool {
	return !slices.Contains([]string{KindMigration, KindStored, KindBase, KindRun}, r.Kind)
}

// IsOurs reports whether something of that name on the server was made by migrate.
func (r Record) IsOurs() bool { return r.State == Applying || r.State == Applied }

// ForeignTable returns the name of another program's table that is called like one of the bookkeeping, or "".
func (d *Database) ForeignTable() string {
	for _, name := range Bookkeeping.Names() {
		has := d.Tables[name].ColumnNames()
		if d.Tables.Has(name) && slices.ContainsFunc(Bookkeeping[name].ColumnNames(), func(column string) bool { return !slices.Contains(has, column) }) {
			return name
		}
	}
	return ""
}
