// Package deliver gets batches into a landing table exactly once. Each attempt looks (look.go),
// decides (decide.go) and acts (this file). docs/explanation/delivery.md explains the protocol.
package deliver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/common/metrics"
	"skyhouse/loader/internal/ingest/batch"
)

const (
	// shutdownGrace is how long a running insert may go on after a signal. Leaving the
	// group must fit in the rest of the 30 seconds that process managers allow.
	shutdownGrace = 18 * time.Second
	holdPoll      = 200 * time.Millisecond
)

// ErrReadAnew says that other batches must take the place of this one, so the source must ask the ledger what is left to load.
var ErrReadAnew = errors.New("the batch gave way")

// A Writer delivers what is in its buffer to one landing table.
type Writer struct {
	Buffer *batch.Buffer
	Ledger *ledger.Ledger
	Table  string

	conn driver.Conn
	// inserts is a pool of its own, since each connection keeps a buffer for the most that it has sent at once.
	inserts  driver.Conn
	overHTTP bool
	database string
	config   batch.Config
}

// Open connects, and waits until the schema is whole.
func Open(ctx context.Context, db database.Config, config batch.Config, target batch.Target) (w *Writer, err error) {
	w = &Writer{Table: target.Table, config: config, overHTTP: db.IsHTTP()}
	if w.Buffer, err = batch.NewBuffer(config, target); err != nil {
		return nil, err
	}
	if w.conn, err = db.Connect(ctx); err != nil {
		return nil, err
	}
	w.Ledger = ledger.New(w.conn, target.Table)
	if err = w.awaitSchema(ctx); err == nil {
		w.inserts, err = db.Connect(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, w.conn.Close())
	}
	return w, nil
}

// Close ends the connections.
func (w *Writer) Close() { _, _ = w.conn.Close(), w.inserts.Close() }

// Deliver returns nil once every table has the buffer's batch, however many attempts that takes.
// It counts by reason the records that were set aside. When ctx ends, a running attempt may still finish.
func (w *Writer) Deliver(ctx context.Context) (rejections map[string]uint64, err error) {
	running, cancel := backoff.Lingering(ctx, shutdownGrace)
	defer cancel()
	d := &delivery{Writer: w, batch: w.Buffer.Batch, key: w.Buffer.Key()}
	for !d.finished {
		if err := backoff.Forever(ctx, "insert", func() error { return d.try(ctx, running) }); err != nil {
			return nil, err
		}
	}
	if err := backoff.Forever(running, "ledger", func() error { return d.record(running, ledger.Done) }); err != nil {
		return nil, err
	}
	if rejections, err = w.Ledger.Rejections(running, d.key); err != nil {
		slog.Warn("cannot count the rejected records", "batch", d.key.ID, "err", err)
	}
	d.report(rejections)
	return rejections, nil
}

// A delivery is one batch on its way.
type delivery struct {
	*Writer
	batch   ledger.Batch
	key     ledger.Key
	attempt ledger.Attempt

	finished, inserted, patched bool
}

// try makes one attempt. It writes before it looks, as a holder or another loader does, so one always sees the other.
func (d *delivery) try(ctx, running context.Context) error {
	d.attempt = d.Ledger.Begin(rand.Uint64(), d.config.InsertTimeout)
	if err := d.record(running, ledger.Open); err != nil {
		return err
	}
	f, err := d.look(running, d.batch, d.attempt)
	verdict := decide(f)
	switch {
	case err != nil:
		return errors.Join(err, d.record(running, ledger.Withdrawn))
	case verdict.action == finish:
		d.finished = true
		return nil
	case verdict.action == insert:
		return d.insert(running, f)
	}
	if err := d.record(running, ledger.Withdrawn); err != nil {
		return err
	}
	if verdict.action == hold {
		return d.waitWhileHeld(ctx, f)
	}
	return d.stepBack(running, d.batch, verdict)
}

func (d *delivery) record(ctx context.Context, state ledger.State) error {
	return d.Ledger.Record(ctx, d.batch, d.attempt, state)
}

func (d *delivery) insert(ctx context.Context, f facts) error {
	var landed []ledger.Position
	if d.patched = f.own.TokensLost; d.patched {
		landed = f.own.Landed
	}
	statement := d.Buffer.Insert(d.Table, d.attempt.NotAfter, landed)
	statement.Release, statement.Quorum = database.ReleaseOf(f.gate.OldestVersion), f.gate.Quorum
	statement.QueryID = d.attempt.QueryID(d.key, d.database)
	start := time.Now()
	if err := statement.Send(ctx, d.inserts, d.overHTTP); err != nil {
		// Without an answer the insert may still come, so the attempt stays open until its deadline.
		if database.Code(err) != 0 {
			_ = d.record(ctx, ledger.Failed) // If this fails too, the deadline ends the attempt.
		}
		return fmt.Errorf("batch %s: %w", d.key.ID, err)
	}
	metrics.InsertTime.Observe(time.Since(start).Seconds())
	d.finished, d.inserted = true, true
	return nil
}

func (d *delivery) waitWhileHeld(ctx context.Context, f facts) (err error) {
	slog.Info("loading is held", "reason", f.gate.HoldReason)
	metrics.Held.Inc()
	defer metrics.Held.Dec()
	for gate, history := f.gate, f.own.History; gate.Holds(history); {
		if err := backoff.Sleep(ctx, holdPoll); err != nil {
			return err
		}
		if gate, history, err = d.Ledger.Read(ctx, d.key, d.attempt.ID); err != nil {
			return err
		}
	}
	slog.Info("loading goes on")
	return nil
}

// stepBack acts on a verdict that lets nothing be inserted now. Its error tells backoff whether to try again.
func (w *Writer) stepBack(ctx context.Context, b ledger.Batch, v verdict) error {
	switch v.action {
	case wait:
		return fmt.Errorf("batch %s: %s", b.ID(), v.reason)
	case stop:
		return backoff.Permanent(fmt.Errorf("batch %[1]s is unfinished and cannot be replayed: %[2]s. Some tables may have it and others not: "+
			"run `skyhouse abandon %[1]s` and follow its advice", b.ID(), v.reason))
	case abandon:
		if err := w.end(ctx, b, ledger.Abandoned); err != nil {
			return err
		}
		fallthrough
	case yield:
		return backoff.Permanent(fmt.Errorf("%w: %s", ErrReadAnew, v.reason))
	}
	return nil
}

// end records a batch as done or abandoned without inserting it.
func (w *Writer) end(ctx context.Context, b ledger.Batch, state ledger.State) error {
	return w.Ledger.Record(ctx, b, w.Ledger.Begin(rand.Uint64(), 0), state)
}

// report tells the log and the metrics about a batch that this writer inserted.
func (d *delivery) report(rejections map[string]uint64) {
	if d.patched {
		slog.Error("ClickHouse was upgraded or converted while a batch was unfinished. All its records have landed, but other tables may lack them "+
			"until `skyhouse check --repair` has run. Rebuild tables of your own that have no check", "batch", d.key.ID)
		if d.config.Patched != nil {
			d.config.Patched()
		}
	}
	if !d.inserted {
		return
	}
	records, bytes := float64(d.batch.Records()), float64(d.batch.Bytes)
	metrics.Records.WithLabelValues(d.Table).Add(records)
	metrics.Bytes.WithLabelValues(d.Table).Add(bytes)
	metrics.BatchRecords.Observe(records)
	metrics.BatchBytes.Observe(bytes)
	metrics.Loaded(d.Buffer.Newest)
	slog.Debug("batch loaded", "batch", d.key.ID, "table", d.Table, "records", d.batch.Records(), "bytes", d.batch.Bytes, "backlog", d.batch.Backlog)
	for reason, count := range rejections {
		metrics.Rejected.WithLabelValues(reason).Add(float64(count))
	}
}
