package deliver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"skyhouse/loader/internal/common/database"
)

// A State is how far an attempt got. The comment of loader_attempts.state explains each.
type State string

// The states of an attempt.
const (
	open      State = "open"
	failed    State = "failed"
	withdrawn State = "withdrawn"
	Done      State = "done"
	Abandoned State = "abandoned"
)

// ledgerTimeout bounds each query on the ledger, so that a silent server is noticed.
const ledgerTimeout = time.Minute

// An attempt is one try at inserting a batch.
type attempt struct {
	id                  uint64
	batchID             string
	servers             servers
	startedAt, notAfter time.Time
}

// quorumTimeout is how long a row of the ledger waits for a replica that may have died.
const quorumTimeout = 5 * time.Second

// servers is what loader_gate says about the servers that take an insert.
type servers struct {
	layout, tokenScheme, oldestVersion string
	quorum                             uint32
}

// ledgerContext makes a query see every row that was written before it began.
func ledgerContext(ctx context.Context, more ...clickhouse.Settings) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	settings := ledgerReplica()
	for _, extra := range more {
		maps.Copy(settings, extra)
	}
	settings["async_insert"] = 0
	settings["distributed_foreground_insert"] = 1
	settings["max_threads"] = 1           // These queries read a few rows, and each thread costs more to set up.
	settings["max_query_size"] = 16 << 20 // A query lists every partition of the worker.
	return clickhouse.Context(ctx, clickhouse.WithSettings(settings)), cancel
}

func (w *Writer) record(ctx context.Context, b *Batch, a attempt, state State) error {
	err := w.writeRow(ctx, b, a, state)
	if err != nil { // A replica may have died, and the next try must not wait for it.
		ctx, cancel := ledgerContext(ctx)
		defer cancel()
		_ = w.conn.QueryRow(ctx, "SELECT quorum FROM loader_gate").Scan(&w.servers.quorum)
	}
	return err
}

func (w *Writer) writeRow(ctx context.Context, b *Batch, a attempt, state State) error {
	var (
		streams, topics []string
		partitions      []int32
		firsts, ends    []int64
		counts          []uint64
	)
	for _, r := range b.Ranges {
		streams, topics, partitions = append(streams, r.Stream), append(topics, r.Topic), append(partitions, r.Number)
		firsts, ends, counts = append(firsts, r.First), append(ends, r.End), append(counts, r.Records)
	}
	ctx, cancel := ledgerContext(ctx, database.QuorumSettings(w.servers.quorum, quorumTimeout))
	defer cancel()
	row, err := w.conn.PrepareBatch(ctx, "INSERT INTO loader_attempts (loaded_at, batch_id, attempt_id, state, started_at, not_after, "+
		"loader, landing_table, layout, token_scheme, records, bytes, backlog, loaded_through, `ranges.stream_id`, `ranges.topic`, "+
		"`ranges.partition`, `ranges.first_offset`, `ranges.end_offset`, `ranges.records`)")
	if err != nil {
		return err
	}
	defer func() { _ = row.Close() }()
	err = row.Append(b.LoadedAt, a.batchID, a.id, string(state), a.startedAt, a.notAfter,
		w.name, w.table, a.servers.layout, a.servers.tokenScheme, b.Records(), uint64(b.bytes), b.Backlog, max(b.LoadedThrough.UnixMilli(), 0), streams, topics,
		partitions, firsts, ends, counts)
	if err != nil {
		return err
	}
	return row.Send()
}

// A gate is what a loader must know just before it inserts.
type gate struct {
	draining, paused bool
	holdReason       string
	servers

	done, abandoned bool
	// begun says that another attempt may have reached some tables, under begunLayout, from begunAt on.
	begun       bool
	begunAt     time.Time
	begunLayout string
	// tokensLost says that such an attempt was made under another token scheme.
	tokensLost bool
	landed     map[position]bool
}

func (g gate) held() bool { return g.paused || g.draining && !g.begun }

func (w *Writer) readGate(ctx context.Context, batch batchKey, attemptID uint64) (g gate, err error) {
	ctx, cancel := ledgerContext(ctx)
	defer cancel()
	var serverTime time.Time
	var schemes []string
	err = w.conn.QueryRow(ctx, `
		SELECT now64(3), gate.draining, gate.paused, gate.hold_reason, gate.layout, gate.token_scheme, gate.oldest_version, gate.quorum, batch.*
		FROM loader_gate AS gate,
		(
			SELECT
				countIf(state = 'done') > 0,
				countIf(state = 'abandoned') > 0,
				countIf(state IN ('open', 'failed') AS begun) > 0,
				minIf(started_at, begun),
				argMinIf(layout, started_at, begun),
				groupUniqArrayIf(token_scheme, begun AND token_scheme != '')
			FROM
			(
				SELECT argMax(state, recorded_at) AS state, min(started_at) AS started_at, argMax(layout, recorded_at) AS layout,
					argMax(token_scheme, recorded_at) AS token_scheme
				FROM loader_attempts
				WHERE loaded_at = fromUnixTimestamp64Milli(toInt64(?)) AND batch_id = ? AND attempt_id != ?
				GROUP BY attempt_id
			)
		) AS batch`,
		batch.LoadedAt.UnixMilli(), batch.ID, attemptID,
	).Scan(&serverTime, &g.draining, &g.paused, &g.holdReason, &g.layout, &g.tokenScheme, &g.oldestVersion, &g.quorum,
		&g.done, &g.abandoned, &g.begun, &g.begunAt, &g.begunLayout, &schemes)
	if err == nil {
		w.clockOffset, w.servers = time.Until(serverTime), g.servers
		g.tokensLost = slices.ContainsFunc(schemes, func(scheme string) bool { return scheme != g.tokenScheme })
	}
	return g, err
}

// mayBeForgotten reports whether enough batches or time came since to push a token out of some table's window.
func (w *Writer) mayBeForgotten(ctx context.Context, since time.Time) (forgotten bool, err error) {
	ctx, cancel := ledgerContext(ctx)
	defer cancel()
	err = w.conn.QueryRow(ctx, `
		WITH fromUnixTimestamp64Milli(toInt64(?)) AS since, assumeNotNull((SELECT (min(batches), min(seconds)) FROM deduplication_windows)) AS window
		SELECT uniqExact(batch_id) > window.1 OR ifNull(dateDiff('second', since, now()) >= window.2, false)
		FROM loader_attempts
		WHERE recorded_at >= since`, since.UnixMilli()).Scan(&forgotten)
	return forgotten, err
}

// requireAllParts fails while a replica has tokens without their rows. It would drop a replay, and count too few rows.
func (w *Writer) requireAllParts(ctx context.Context) error {
	ctx, cancel := ledgerContext(ctx)
	defer cancel()
	var tables string
	err := w.conn.QueryRow(ctx, "SELECT arrayStringConcat(groupUniqArray(table), ', ') FROM deduplication_windows WHERE missing_parts > 0").Scan(&tables)
	if err == nil && tables != "" {
		return fmt.Errorf("waiting until the replica has fetched its parts of %s: see system.replication_queue", tables)
	}
	return err
}

// Unfinished returns the batches of this landing table that some tables may have and others not.
func (w *Writer) Unfinished(ctx context.Context) ([]Plan, error) {
	w.lookout = lookout{since: w.horizon()}
	ctx, cancel := ledgerContext(ctx)
	defer cancel()
	// Attempts at one batch differ in r.topic if its file was renamed.
	rows, err := w.conn.Query(ctx, `
		SELECT loaded_at, batch_id, r.stream_id, r.topic, r.partition, r.first_offset, r.end_offset, r.records
		FROM loader_attempts
		ARRAY JOIN ranges AS r
		WHERE (loaded_at, batch_id) GLOBAL IN (SELECT loaded_at, batch_id FROM unfinished_batches WHERE landing_table = ?)
		ORDER BY loaded_at, batch_id
		LIMIT 1 BY loaded_at, batch_id, r.stream_id, r.partition`, w.table)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var plans []Plan
	var lastID string
	for rows.Next() {
		var loadedAt time.Time
		var id string
		var r Range
		if err := rows.Scan(&loadedAt, &id, &r.Stream, &r.Topic, &r.Number, &r.First, &r.End, &r.Records); err != nil {
			return nil, err
		}
		if id != lastID || !loadedAt.Equal(plans[len(plans)-1].LoadedAt) {
			plans, lastID = append(plans, Plan{LoadedAt: loadedAt}), id
		}
		plans[len(plans)-1].Ranges = append(plans[len(plans)-1].Ranges, r)
	}
	return plans, rows.Err()
}

// withPlaces numbers the partition of a range r by its place among the wanted ones, or 0. Its key is
// a number, since a month of the ledger has many millions of ranges.
const withPlaces = `
	WITH ? AS streams, ? AS keys, ? AS firsts, ? AS ends,
		transform(indexOf(streams, r.stream_id) * 0x100000000 + toUInt32(r.partition), keys, arrayEnumerate(keys), toUInt32(0)) AS place`

// placesOf returns the partitions in the order of their places, and the arguments of withPlaces.
func placesOf(spans map[Partition]Span) (partitions []Partition, arguments []any) {
	var streams []string
	var keys, firsts, ends []int64
	for partition, span := range spans {
		if !slices.Contains(streams, partition.Stream) {
			streams = append(streams, partition.Stream)
		}
		partitions, firsts, ends = append(partitions, partition), append(firsts, span.First), append(ends, span.End)
		keys = append(keys, int64(slices.Index(streams, partition.Stream)+1)<<32+int64(partition.Number))
	}
	return partitions, []any{streams, keys, firsts, ends}
}

// Landed returns the offsets that finished batches hold, in each partition from the given offset on.
// Call Unfinished first, so that a batch which ends meanwhile is in one answer at least.
func (w *Writer) Landed(ctx context.Context, from map[Partition]int64) (map[Partition]Spans, error) {
	wanted := map[Partition]Span{}
	for partition, offset := range from {
		wanted[partition] = Span{First: offset}
	}
	partitions, places := placesOf(wanted)
	ctx, cancel := ledgerContext(ctx)
	defer cancel()
	rows, err := w.conn.Query(ctx, withPlaces+`
		SELECT place, r.first_offset, r.end_offset
		FROM loader_attempts
		ARRAY JOIN ranges AS r
		WHERE state = 'done' AND landing_table = ? AND place > 0 AND r.end_offset > firsts[place]
		ORDER BY r.first_offset`, append(places, w.table)...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	landed := map[Partition]Spans{}
	for rows.Next() {
		var place uint32
		var span Span
		if err := rows.Scan(&place, &span.First, &span.End); err != nil {
			return nil, err
		}
		landed[partitions[place-1]] = landed[partitions[place-1]].add(span)
	}
	w.lookout.next = map[Partition]int64{}
	for partition, offset := range from {
		w.lookout.next[partition] = landed[partition].Skip(offset)
	}
	return landed, rows.Err()
}

// Rejections counts by reason the records of a batch that were set aside.
func (w *Writer) Rejections(ctx context.Context, plan Plan) (counts map[string]uint64, err error) {
	ctx, cancel := ledgerContext(ctx)
	defer cancel()
	err = w.conn.QueryRow(ctx, `
		SELECT sumMap(map(reason, records))
		FROM rejection_counts
		WHERE loaded_at = fromUnixTimestamp64Milli(toInt64(?)) AND batch_id = ?`, plan.LoadedAt.UnixMilli(), plan.ID()).Scan(&counts)
	return counts, err
}
