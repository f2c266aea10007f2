// Package ledger owns the table loader_attempts, in which loaders write down each attempt at a batch.
// It reads and writes facts. What follows from them is decided in package deliver.
package ledger

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/lists"
)

// The landing tables, in which records are first stored.
const (
	SegmentTable = "ods_trace_segment"
	LogTable     = "ods_log"
	JVMTable     = "ods_jvm_metric"
	MeterTable   = "ods_meter"
)

// LandingTables lists them.
var LandingTables = []string{SegmentTable, LogTable, JVMTable, MeterTable}

// Inbox names the table that loaders insert into. It passes the rows on to a landing table, masked.
func Inbox(landingTable string) string { return landingTable + "_inbox" }

// loaderReads are the views that a loader reads.
var loaderReads = []string{"loader_gate", "unfinished_batches", "deduplication_windows", "rejection_counts", "landed_counts", "batch_counts", "fed_tables"}

// Views are those without which the commands that load cannot work.
var Views = slices.Concat([]string{"rejected_records"}, loaderReads,
	lists.FlatMap(LandingTables, func(table string) []string { return []string{Inbox(table), table + "_mv"} }))

// Grants returns what a loader's user needs in a database, unless it loads metrics too.
func Grants(databaseName string) []string {
	on := " ON " + database.Identifier(databaseName) + "."
	return slices.Concat(
		[]string{"SELECT, INSERT" + on + "loader_attempts", "INSERT" + on + Inbox(SegmentTable), "INSERT" + on + Inbox(LogTable), "SELECT" + on + "schema_migrations"},
		lists.Map(loaderReads, func(view string) string { return "SELECT" + on + view }))
}

// A State is how far an attempt got. The comment of loader_attempts.state explains each.
type State string

// The states of an attempt.
const (
	Open      State = "open"
	Failed    State = "failed"
	Withdrawn State = "withdrawn"
	Done      State = "done"
	Abandoned State = "abandoned"
)

const (
	// queryTimeout bounds each query on the ledger, so that a silent server is noticed.
	queryTimeout = time.Minute
	// quorumTimeout is how long a row of the ledger waits for a replica that may have died.
	quorumTimeout = 5 * time.Second
)

// An Attempt is one try at inserting a batch.
type Attempt struct {
	ID                  uint64
	Servers             Servers
	StartedAt, NotAfter time.Time

	// The comments of the columns of loader_attempts explain these.
	Error        string
	Mark         Mark
	SetAside     []Position
	MissedTables []string
}

// A Mark says what is unusual about a batch. The comment of loader_attempts.mark explains each.
type Mark string

// The marks.
const (
	Short    Mark = "short"
	Refilled Mark = "refilled"
	Gap      Mark = "gap"
	Vacant   Mark = "vacant"
	TooDear  Mark = "too_dear"
	Withheld Mark = "withheld"
)

// BreaksAView is the reason for rejecting a record on which a built-in view or table fails.
const BreaksAView = "breaks_a_view"

// maxErrorBytes cuts off the query that ClickHouse quotes in an error.
const maxErrorBytes = 2000

func (a Attempt) shortError() string { return a.Error[:min(len(a.Error), maxErrorBytes)] }

// QueryID marks the attempt's insert, so that the view running_attempts finds it among a server's queries.
func (a Attempt) QueryID(batch Key, databaseName string) string {
	return fmt.Sprintf("skyhouse:%d:%s:%d:%s", batch.LoadedAt.UnixMilli(), batch.ID, a.ID, databaseName)
}

// A Ledger is one loader's view of the attempts on one landing table. It is not safe for concurrent use.
type Ledger struct {
	conn   driver.Conn
	table  string
	loader string

	// These follow from the last reading of the gate.
	clockOffset time.Duration
	servers     Servers
	protection  Protection

	lookout   lookout
	landmarks []Landmark
}

// New returns the ledger of a landing table.
func New(conn driver.Conn, landingTable string) *Ledger {
	host, _ := os.Hostname() // Only a label.
	return &Ledger{conn: conn, table: landingTable, loader: fmt.Sprintf("%s:%d", host, os.Getpid())}
}

// Now is the time by the server's clock, which is the one that judges deadlines.
func (l *Ledger) Now() time.Time { return time.Now().Add(l.clockOffset).Truncate(time.Millisecond) }

// Begin returns an attempt that starts now.
func (l *Ledger) Begin(id uint64, timeout time.Duration) Attempt {
	now := l.Now()
	return Attempt{ID: id, Servers: l.servers, StartedAt: now, NotAfter: now.Add(timeout)}
}

// openingColumns are the same in each row of an attempt.
var openingColumns = []string{
	"loaded_at", "batch_id", "attempt_id", "started_at", "not_after", "loader", "landing_table", "layout", "token_scheme",
	"records", "bytes", "backlog", "loaded_through",
	"`ranges.stream_id`", "`ranges.topic`", "`ranges.partition`", "`ranges.first_offset`", "`ranges.end_offset`", "`ranges.records`", "leader_epochs",
	"`set_aside.stream_id`", "`set_aside.partition`", "`set_aside.offset`",
}

const outcomeColumns = "state, error, mark, missed_tables"

// Record writes down the state of an attempt.
func (l *Ledger) Record(ctx context.Context, batch Batch, attempt Attempt, state State) error {
	return l.afterWrite(ctx, batch, attempt, state, l.writeRow(ctx, batch, attempt, state))
}

// Finish marks an open attempt as done. It returns ErrForgotten, and writes nothing, if the ledger lacks that attempt or a landmark.
// One statement looks and writes, or a database that was restored between the two would vouch for rows that it never got.
func (l *Ledger) Finish(ctx context.Context, batch Batch, attempt Attempt) error {
	wanted := append(slices.Clone(l.landmarks), Landmark{batch.Key(), attempt.ID})
	condition, keys := anyOf(wanted)
	copied := lists.Map(openingColumns, func(column string) string { return "anyIf(" + column + ", is_own)" })
	writing, cancel := consistently(ctx, database.QuorumSettings(l.servers.Quorum, quorumTimeout))
	defer cancel()
	err := l.conn.Exec(writing, fmt.Sprintf(`INSERT INTO loader_attempts (%s, %s)
		SELECT *, 'done' AS new_state, ? AS new_error, ? AS new_mark, ? AS new_missed_tables
		FROM (WITH attempt_id = ? AS is_own SELECT %s FROM loader_attempts WHERE %s HAVING throwIf(uniqExact(attempt_id) < %d) = 0)`,
		strings.Join(openingColumns, ", "), outcomeColumns, strings.Join(copied, ", "), condition, len(wanted)),
		append([]any{attempt.shortError(), string(attempt.Mark), attempt.MissedTables, attempt.ID}, keys...)...)
	if database.Code(err) == database.ThrownByThrowIf {
		return ErrForgotten
	}
	return l.afterWrite(ctx, batch, attempt, Done, err)
}

func (l *Ledger) afterWrite(ctx context.Context, batch Batch, attempt Attempt, state State, err error) error {
	if err != nil { // A replica may have died, and the next try must not wait for it.
		_ = l.queryRow(ctx, "SELECT quorum FROM loader_gate").Scan(&l.servers.Quorum)
	} else if state == Done {
		l.lookout.pass(batch)
		l.passLandmark(Landmark{batch.Key(), attempt.ID})
	}
	return err
}

// Note writes a row about a batch that stands for no insert.
func (l *Ledger) Note(ctx context.Context, batch Batch, note Attempt, state State) error {
	note.ID, note.Servers, note.StartedAt, note.NotAfter = rand.Uint64(), l.servers, l.Now(), l.Now()
	return l.Record(ctx, batch, note, state)
}

func (l *Ledger) writeRow(ctx context.Context, batch Batch, attempt Attempt, state State) error {
	ctx, cancel := consistently(ctx, database.QuorumSettings(l.servers.Quorum, quorumTimeout))
	defer cancel()
	row, err := l.conn.PrepareBatch(ctx, "INSERT INTO loader_attempts ("+strings.Join(openingColumns, ", ")+", "+outcomeColumns+")")
	if err != nil {
		return err
	}
	defer func() { _ = row.Close() }()
	err = row.Append(batch.LoadedAt, batch.ID(), attempt.ID, attempt.StartedAt, attempt.NotAfter,
		l.loader, l.table, attempt.Servers.Layout, attempt.Servers.TokenScheme,
		batch.Records(), uint64(batch.Bytes), batch.Backlog, max(batch.LoadedThrough.UnixMilli(), 0),
		lists.Map(batch.Ranges, func(r Range) string { return r.Stream }),
		lists.Map(batch.Ranges, func(r Range) string { return r.Topic }),
		lists.Map(batch.Ranges, func(r Range) int32 { return r.Number }),
		lists.Map(batch.Ranges, func(r Range) int64 { return r.First }),
		lists.Map(batch.Ranges, func(r Range) int64 { return r.End }),
		lists.Map(batch.Ranges, func(r Range) uint64 { return r.Records }),
		lists.Map(batch.Ranges, func(r Range) int32 { return r.Epoch }),
		lists.Map(attempt.SetAside, func(p Position) string { return p.Stream }),
		lists.Map(attempt.SetAside, func(p Position) int32 { return p.Partition }),
		lists.Map(attempt.SetAside, func(p Position) int64 { return p.Offset }),
		string(state), attempt.shortError(), string(attempt.Mark), attempt.MissedTables)
	if err != nil {
		return err
	}
	return row.Send()
}

// consistently makes a query see every row that was written before it began.
func consistently(ctx context.Context, more ...clickhouse.Settings) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	settings := replicaSettings()
	for _, extra := range more {
		maps.Copy(settings, extra)
	}
	settings["async_insert"] = 0
	settings["distributed_foreground_insert"] = 1
	settings["max_threads"] = 1           // These queries read a few rows, and each thread costs more to set up.
	settings["max_query_size"] = 16 << 20 // A query lists every partition of the worker.
	return clickhouse.Context(ctx, clickhouse.WithSettings(settings)), cancel
}

// queryAll and queryRow read consistently.
func (l *Ledger) queryAll(ctx context.Context, rows any, query string, arguments ...any) error {
	ctx, cancel := consistently(ctx)
	defer cancel()
	return l.conn.Select(ctx, rows, query, arguments...)
}

func (l *Ledger) queryRow(ctx context.Context, query string, arguments ...any) row {
	ctx, cancel := consistently(ctx)
	return row{l.conn.QueryRow(ctx, query, arguments...), cancel}
}

type row struct {
	driver.Row
	cancel context.CancelFunc
}

func (r row) Scan(into ...any) error {
	defer r.cancel()
	return r.Row.Scan(into...)
}

// ofBatch takes the arguments that Key.arguments gives.
const ofBatch = "loaded_at = fromUnixTimestamp64Milli(toInt64(?)) AND batch_id = ?"

func (k Key) arguments(more ...any) []any {
	return append([]any{k.LoadedAt.UnixMilli(), k.ID}, more...)
}
