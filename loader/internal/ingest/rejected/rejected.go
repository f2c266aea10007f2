// Package rejected loads rejected records again. They go through the ledger like any batch,
// so each counts once, and rejected_records stops showing it when its batch is done.
package rejected

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/ingest/deliver"
	"skyhouse/loader/internal/ingest/kafka"
)

// maxStarts bounds how often a run gives way to another.
const maxStarts = 20

// Config says what to load again.
type Config struct {
	Reasons  []string         `name:"reason" placeholder:"REASON" help:"Take only the records with these reasons."`
	Kafka    kafka.Connection `embed:"" group:"Kafka"`
	Batching deliver.Config   `embed:"" group:"Batches"`
}

// A Summary counts what became of the records.
type Summary struct {
	Tried    uint64
	Rejected map[string]uint64 // Those of them that were set aside again, by reason.
	Left     map[string]uint64 // Those that could not be tried, by reason and obstacle.
}

type run struct {
	Config
	Summary
	conn         driver.Conn
	kafkaFailure error
}

// A lane is the way into one landing table.
type lane struct {
	*run
	writer *deliver.Writer
	batch  *deliver.Batch
	began  time.Time       // Later rejections, our own among them, are left for the next run.
	left   map[string]bool // What Left has counted.
	// delivered holds our batches. A replay keeps an earlier time, so began does not keep its rejections out.
	delivered map[string]bool
}

// Run takes the rejections of both landing tables. It gives a summary even if it fails.
func Run(ctx context.Context, db database.Config, config Config) (Summary, error) {
	r := &run{Config: config, Summary: Summary{Rejected: map[string]uint64{}, Left: map[string]uint64{}}}
	var err error
	if r.conn, err = db.Connect(ctx); err != nil {
		return r.Summary, err
	}
	defer func() { _ = r.conn.Close() }()
	for _, target := range []deliver.Target{deliver.Segments, deliver.Logs} {
		if err := r.readmitTo(ctx, db, target); err != nil {
			return r.Summary, err
		}
	}
	return r.Summary, r.kafkaFailure
}

func (r *run) readmitTo(ctx context.Context, db database.Config, target deliver.Target) (err error) {
	l := &lane{run: r, left: map[string]bool{}, delivered: map[string]bool{}}
	// A record that was stored whole must not be cut to its head by a lower limit now.
	unlimited := r.Batching
	unlimited.MaxRecordBytes = math.MaxInt
	if l.batch, err = deliver.NewBatch(unlimited, target); err != nil {
		return err
	}
	if l.writer, err = deliver.Open(ctx, db, r.Batching, target); err != nil {
		return err
	}
	defer l.writer.Close()
	l.batch.IsRetry, l.began = true, l.writer.Now()
	for range maxStarts {
		if err = l.readmitAll(ctx); !deliver.MustReadAnew(err) {
			return err
		}
		// By chance, so that two which gave way to each other do not meet again.
		if err := backoff.Sleep(ctx, rand.N(time.Second)); err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: let the other `skyhouse retry` end", err)
}

func (l *lane) readmitAll(ctx context.Context) error {
	plans, err := l.writer.Unfinished(ctx)
	if err != nil {
		return err
	}
	for _, plan := range plans {
		if err := l.finish(ctx, plan); err != nil {
			return err
		}
	}
	groups, err := l.groups(ctx)
	if err != nil {
		return err
	}
	for _, batches := range groups {
		rejections, err := l.read(ctx, batches, l.Reasons)
		if err != nil {
			return err
		}
		if err := l.readmit(ctx, rejections); err != nil {
			return err
		}
	}
	return nil
}

func (l *lane) readmit(ctx context.Context, rejections []rejection) error {
	l.batch.Reset()
	for _, rejected := range rejections {
		record, obstacle := l.restore(ctx, rejected)
		if obstacle != "" {
			l.leave(fmt.Sprint(rejected.ledgerPartition(), rejected.Offset), 1, rejected.Reason+": "+obstacle)
			continue
		}
		l.batch.AddAs(rejected.ledgerPartition(), rejected.Offset, record)
		// A range stands for every rejection in it. Only a too_large one can be left out while its neighbours go, so it ends its batch.
		if l.batch.Full() || rejected.Reason == tooLarge {
			if err := l.deliver(ctx, l.writer.Now()); err != nil {
				return err
			}
		}
	}
	return l.deliver(ctx, l.writer.Now())
}

// leave counts records as not tried, once however often the run starts over.
func (l *lane) leave(key string, records uint64, why string) {
	if !l.left[key] {
		l.left[key] = true
		l.Left[why] += records
	}
}

// finish replays a batch that an earlier run left, with exactly its records, whatever --reason says.
func (l *lane) finish(ctx context.Context, plan deliver.Plan) error {
	origins := originsOf(plan)
	if len(origins) == 0 {
		return nil
	}
	rejections, err := l.read(ctx, origins, nil)
	if err != nil {
		return err
	}
	l.batch.Reset()
	for _, rejected := range rejections {
		partition := rejected.ledgerPartition()
		if !slices.ContainsFunc(plan.Ranges, func(r deliver.Range) bool {
			return r.Partition == partition && r.First <= rejected.Offset && rejected.Offset < r.End
		}) {
			continue
		}
		record, obstacle := l.restore(ctx, rejected)
		if obstacle != "" {
			return cmp.Or(l.kafkaFailure, l.stuck(ctx, plan, "its record is too large ("+obstacle+")"))
		}
		l.batch.AddAs(partition, rejected.Offset, record)
	}
	if l.batch.ID() == plan.ID() {
		return l.deliver(ctx, plan.LoadedAt)
	}
	return l.stuck(ctx, plan, "some of its records have left ods_rejected")
}

// stuck is the error for a plan that cannot be replayed, or nil if another run has loaded some or all of its records.
func (l *lane) stuck(ctx context.Context, plan deliver.Plan, cause string) error {
	if overtaken, err := l.writer.EndIfOvertaken(ctx, plan); overtaken || err != nil {
		return err
	}
	return plan.Stuck(cause)
}

func (l *lane) deliver(ctx context.Context, loadedAt time.Time) error {
	if err := ctx.Err(); err != nil || l.batch.Rows() == 0 {
		return err
	}
	l.batch.LoadedAt = loadedAt
	rejections, err := l.writer.Deliver(ctx, l.batch)
	if err != nil {
		return err
	}
	l.delivered[l.batch.ID()] = true
	l.Tried += uint64(l.batch.Rows())
	for reason, count := range rejections {
		l.Rejected[reason] += count
	}
	l.batch.Reset()
	return nil
}
