// Package deliver gets batches into a landing table exactly once. Each attempt looks (look.go),
// decides (decide.go) and acts (delivery.go). docs/explanation/delivery.md explains the protocol.
package deliver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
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
	// serversSince is when the servers had last been started, as of the last batch.
	serversSince time.Time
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

// Rejections counts by reason the records of a batch that were set aside. It is nil if that could not be found out.
type Rejections map[string]uint64

// A Tally counts what became of delivered records.
type Tally struct {
	Records uint64
	// Unsure counts those of which it is not known whether they were set aside.
	Unsure   uint64
	Rejected Rejections
}

// Add counts a delivered batch.
func (t *Tally) Add(records int, rejections Rejections) {
	t.Records += uint64(records)
	if rejections == nil {
		t.Unsure += uint64(records)
	}
	for reason, count := range rejections {
		t.Rejected[reason] += count
	}
}

// Deliver returns nil once the tables have the buffer's batch, however many attempts that takes.
// When ctx ends, a running attempt may still finish.
func (w *Writer) Deliver(ctx context.Context) (Rejections, error) {
	return (&delivery{Writer: w}).run(ctx)
}

// finalIfForgotten ends the retries if the database was restored or made again since the writer last looked.
func finalIfForgotten(err error) error {
	if errors.Is(err, ledger.ErrForgotten) {
		return backoff.Permanent(err)
	}
	return err
}

// stepBack acts on a verdict that lets nothing be inserted now. Its error tells backoff whether to try again.
func (w *Writer) stepBack(ctx context.Context, b ledger.Batch, v verdict) error {
	switch v.action {
	case wait:
		return fmt.Errorf("batch %s: %s", b.ID(), v.reason)
	case stop:
		return backoff.Permanent(fmt.Errorf("batch %[1]s is unfinished and cannot be replayed: %[2]s. Some tables may have it and others not: "+
			"run `skyhouse abandon %[1]s` and follow its advice", b.ID(), v.reason))
	case split:
		w.Buffer.Halve()
		fallthrough
	case abandon:
		if err := w.Ledger.Note(ctx, b, ledger.Attempt{Error: v.reason}, ledger.Abandoned); err != nil {
			return err
		}
		fallthrough
	case yield:
		return backoff.Permanent(fmt.Errorf("%w: %s", ErrReadAnew, v.reason))
	}
	return nil
}
