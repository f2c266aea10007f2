package migrate

import (
	"fmt"
	"strings"
	"time"

	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/common/database"
)

// bookkeeping creates the schema tool's own tables. They are never replicated: each node records
// what was done to it. The leases come last, since whoever finds them takes the lock and expects the others.
var bookkeeping = []string{migrationsDefinition, objectsDefinition, leasesDefinition}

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

const (
	migrationsTable = "schema_migrations"
	objectsTable    = "schema_objects"
	leasesTable     = "schema_leases"
)

// record is a row of schema_objects.
type record struct {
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

const (
	kindMigration = "migration"
	kindStored    = "stored"
	kindFunction  = "function"

	applying = "applying"
	applied  = "applied"
	removed  = "removed"
)

func (r record) isObject() bool { return r.Kind != kindMigration && r.Kind != kindStored }

// isOurs reports whether something of that name on the server was made by migrate.
func (r record) isOurs() bool { return r.State == applying || r.State == applied }

// writeRecords comes before a change, so that a run that is cut short does not
// take its own work for somebody else's.
func writeRecords(records []record) string {
	rows := make([]string, len(records))
	for i, r := range records {
		rows[i] = fmt.Sprintf("(%s, [%s])", literals(r.Name, r.Kind, r.State, r.File, r.Checksum, r.Origin, r.BinaryVersion, r.FileSchedule), literals(r.OwnChanges...))
	}
	return "INSERT INTO schema_objects (name, kind, state, file, checksum, origin, binary_version, file_schedule, own_changes)\nSELECT * FROM values(\n    " +
		strings.Join(rows, ",\n    ") + ")"
}

// settleRecords marks the named records as done, with what the server now holds.
func settleRecords(names []string, withFunctions bool) string {
	definitions := "SELECT name, create_table_query AS text FROM system.tables WHERE database = currentDatabase()"
	if withFunctions {
		definitions += "\n    UNION ALL SELECT name, create_query FROM system.functions WHERE origin = 'SQLUserDefined'"
	}
	return `INSERT INTO schema_objects (name, kind, state, file, checksum, origin, binary_version, file_schedule, own_changes, definition)
SELECT name, kind, if(kind = 'migration' OR ifNull(text, '') != '', 'applied', 'removed'), file, checksum, origin, binary_version, file_schedule, own_changes, ifNull(text, '')
FROM schema_objects AS begun FINAL
LEFT JOIN (
    ` + definitions + `
) AS live USING (name)
WHERE state = 'applying' AND name IN (` + literals(names...) + ")"
}

// writeVersion outranks every earlier row, whichever machine's clock wrote it.
func writeVersion(version int64, dirty bool) string {
	if version == 0 {
		version = -1
	}
	return fmt.Sprintf("INSERT INTO schema_migrations (version, dirty, sequence)\nSELECT %d, %t, greatest(max(sequence) + 1, toUInt64(toUnixTimestamp64Nano(now64(9)))) FROM schema_migrations", version, dirty)
}

func pauseLoaders() string {
	const untilLifted = 100 * 365 * 24 * time.Hour
	return lease.Statement(lease.HalfAppliedHolder, lease.KindPause, "the schema is half applied: run `skyhouse migrate up`", untilLifted)
}

func resumeLoaders() string { return lease.Statement(lease.HalfAppliedHolder, lease.KindPause, "", 0) }

func literals(texts ...string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = database.Literal(text)
	}
	return strings.Join(quoted, ", ")
}
