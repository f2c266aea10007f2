package deliver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/metrics"
)

const (
	// shutdownGrace is how long a running insert may go on after a signal. Leaving the
	// group must fit in the rest of the 30 seconds that process managers allow.
	shutdownGrace = 18 * time.Second
	holdPoll      = 200 * time.Millisecond
)

// ErrAbandoned says that an operator or a rival gave the batch up.
var ErrAbandoned = errors.New("the batch was abandoned")

// MustReadAnew reports whether Deliver failed because other batches must take the place of this one.
func MustReadAnew(err error) bool {
	return errors.Is(err, ErrAbandoned) || errors.Is(err, ErrOvertaken)
}

// A Writer delivers batches to one landing table, one at a time.
type Writer struct {
	conn driver.Conn
	// inserts is a pool of its own, since each connection keeps a buffer for the most that it has sent at once.
	inserts  driver.Conn
	config   Config
	table    string
	name     string
	overHTTP bool

	clockOffset time.Duration
	servers     servers
	lookout     lookout
}

// Open connects, and waits until the schema is whole.
func Open(ctx context.Context, db database.Config, config Config, target Target) (*Writer, error) {
	conn, err := db.Connect(ctx)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // Only a label.
	w := &Writer{conn: conn, config: config, table: target.Table, overHTTP: db.IsHTTP(), name: fmt.Sprintf("%s:%d", host, os.Getpid())}
	if err := w.awaitSchema(ctx); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	if w.inserts, err = db.Connect(ctx); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return w, nil
}

// Close ends the connections.
func (w *Writer) Close() { _, _ = w.conn.Close(), w.inserts.Close() }

// Table is the name of the landing table.
func (w *Writer) Table() string { return w.table }

// Now is the time by the server's clock, which is the one that judges deadlines.
func (w *Writer) Now() time.Time { return time.Now().Add(w.clockOffset).Truncate(time.Millisecond) }

// Deliver returns nil once every table has the batch, however many attempts that takes.
// When ctx ends, a running attempt may still finish.
func (w *Writer) Deliver(ctx context.Context, b *Batch) (rejections map[string]uint64, err error) {
	running, cancel := backoff.Lingering(ctx, shutdownGrace)
	defer cancel()

	a := attempt{id: rand.Uint64(), batchID: b.ID()}
	inserted, patched := false, false
	err = backoff.Forever(ctx, "insert", func() error {
		g, err := w.enter(ctx, running, b, &a)
		if err != nil || g.done {
			return err
		}
		start := time.Now()
		patched = g.tokensLost
		if err := w.insert(running, b, a, g); err != nil {
			// Without an answer the insert may still run, so the attempt stays open until its deadline.
			if database.Code(err) != 0 {
				_ = w.record(running, b, a, failed) // If this fails too, the deadline ends the attempt.
			}
			a.id = rand.Uint64()
			return fmt.Errorf("batch %s: %w", a.batchID, err)
		}
		metrics.InsertTime.Observe(time.Since(start).Seconds())
		inserted = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	w.lookout.pass(b.Plan)
	if err := backoff.Forever(running, "ledger", func() error { return w.record(running, b, a, Done) }); err != nil {
		return nil, err
	}
	if patched {
		slog.Error("ClickHouse was upgraded or converted while a batch was unfinished. All its records have landed, but other tables may lack them "+
			"until `skyhouse check --repair` has run. Rebuild tables of your own that have no check", "batch", b.ID())
		if w.config.Patched != nil {
			w.config.Patched()
		}
	}
	rejections, err = w.Rejections(running, b.Plan)
	if err != nil {
		slog.Warn("cannot count the rejected records", "batch", b.ID(), "err", err)
	}
	if inserted {
		w.account(b, rejections)
	}
	return rejections, nil
}

func (w *Writer) insert(ctx context.Context, b *Batch, a attempt, g gate) error {
	insert := b.insert(w.table, a.notAfter, g.landed)
	if insert.Pieces == 0 {
		return nil
	}
	insert.Release, insert.Quorum = database.ReleaseOf(g.oldestVersion), g.quorum
	return insert.Send(ctx, w.inserts, w.overHTTP)
}

// enter opens an attempt and returns when it may insert, or need not.
// It writes first and reads second, and a holder does the same, so one always sees the other.
func (w *Writer) enter(ctx, running context.Context, b *Batch, a *attempt) (gate, error) {
	for {
		a.startedAt, a.servers = w.Now(), w.servers
		a.notAfter = a.startedAt.Add(w.config.InsertTimeout)
		if err := w.record(running, b, *a, open); err != nil {
			a.id = rand.Uint64() // The row may yet arrive, and must not replace a later state.
			return gate{}, err
		}
		g, err := w.readGate(running, b.key(), a.id)
		if err != nil || g.done {
			return g, err
		}
		refusal := w.refusal(running, b.Plan, &g)
		if refusal == nil && !g.held() && g.servers == a.servers {
			return g, nil
		}
		if err := w.record(running, b, *a, withdrawn); err != nil {
			a.id = rand.Uint64()
			return g, err
		}
		if refusal != nil {
			return g, refusal
		}
		if err := w.waitWhileHeld(ctx, b.Plan, a.id, g); err != nil {
			return g, err
		}
	}
}

// refusal says why inserting the batch now could count it twice.
func (w *Writer) refusal(ctx context.Context, plan Plan, g *gate) error {
	switch {
	case g.abandoned:
		return backoff.Permanent(ErrAbandoned)
	case g.held():
		return nil
	}
	if g.begun {
		if err := w.requireAllParts(ctx); err != nil {
			return err
		}
	}
	if err := w.yieldToRivals(ctx, plan, g.begun); err != nil || !g.begun {
		return err
	}
	if g.begunLayout != g.layout {
		return backoff.Permanent(plan.Stuck(fmt.Sprintf("the shards were %q and are now %q (put them back to finish it)", g.begunLayout, g.layout)))
	}
	if g.tokensLost {
		var err error
		g.landed, err = w.landedPositions(ctx, plan)
		return err
	}
	forgotten, err := w.mayBeForgotten(ctx, g.begunAt)
	if forgotten {
		return backoff.Permanent(plan.Stuck("a table may have forgotten its token, since more batches or time came after it than deduplication_windows allows"))
	}
	return err
}

func (w *Writer) waitWhileHeld(ctx context.Context, plan Plan, attemptID uint64, g gate) (err error) {
	if !g.held() {
		return nil
	}
	slog.Info("loading is held", "reason", g.holdReason)
	metrics.Held.Inc()
	defer metrics.Held.Dec()
	for g.held() {
		if err := backoff.Sleep(ctx, holdPoll); err != nil {
			return err
		}
		if g, err = w.readGate(ctx, plan.key(), attemptID); err != nil {
			return err
		}
	}
	slog.Info("loading goes on")
	return nil
}

// account updates the metrics for a batch that this writer inserted.
func (w *Writer) account(b *Batch, rejections map[string]uint64) {
	metrics.Records.WithLabelValues(w.table).Add(float64(b.Rows()))
	metrics.Bytes.WithLabelValues(w.table).Add(float64(b.bytes))
	metrics.BatchRecords.Observe(float64(b.Rows()))
	metrics.BatchBytes.Observe(float64(b.bytes))
	metrics.Loaded(b.newest)
	slog.Debug("batch loaded", "batch", b.ID(), "table", w.table, "records", b.Rows(), "bytes", b.bytes, "backlog", b.Backlog)
	for reason, count := range rejections {
		metrics.Rejected.WithLabelValues(reason).Add(float64(count))
	}
}

// Progress tells whether a batch needs no more attempts, and whether one may have reached a table.
func (w *Writer) Progress(ctx context.Context, plan Plan) (ended, begun bool, err error) {
	g, err := backoff.Value(ctx, "ledger", func() (gate, error) { return w.readGate(ctx, plan.key(), 0) })
	return g.done || g.abandoned, g.begun, err
}

// End records a batch as Done or Abandoned without inserting it.
func (w *Writer) End(ctx context.Context, plan Plan, state State) error {
	return w.record(ctx, &Batch{Plan: plan}, attempt{id: rand.Uint64(), batchID: plan.ID(), startedAt: w.Now(), notAfter: w.Now()}, state)
}
