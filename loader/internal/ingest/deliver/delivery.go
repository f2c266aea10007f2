package deliver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/common/metrics"
	"skyhouse/loader/internal/ingest/batch"
)

// stalledAfter is the number of failures after which the mender is first asked to find the record that causes them.
const stalledAfter = 3

// A delivery is one batch on its way.
type delivery struct {
	*Writer
	// known is what we bring to each look.
	known facts
	// outcome holds what the row that ends the batch must say.
	outcome ledger.Attempt

	batch   ledger.Batch
	key     ledger.Key
	attempt ledger.Attempt

	finished, inserted bool
	// damage says why the tables may disagree about the batch.
	damage string
}

func (d *delivery) run(ctx context.Context) (Rejections, error) {
	running, cancel := backoff.Lingering(ctx, shutdownGrace)
	defer cancel()
	d.batch, d.key = d.Buffer.Batch, d.Buffer.Key()
	for !d.finished {
		if err := backoff.Forever(ctx, "insert", func() error { return d.try(ctx, running) }); err != nil {
			return nil, err
		}
	}
	if d.known.refills {
		if err := backoff.Forever(running, "ledger", func() error { return d.judgeRefill(running) }); err != nil {
			return nil, err
		}
	}
	d.attempt.Error, d.attempt.Mark, d.attempt.MissedTables = d.outcome.Error, d.outcome.Mark, d.outcome.MissedTables
	if err := backoff.Forever(running, "ledger", func() error { return finalIfForgotten(d.Ledger.Finish(running, d.batch, d.attempt)) }); err != nil {
		return nil, err
	}
	rejections, err := d.Ledger.Rejections(running, d.key)
	if err != nil {
		slog.Warn("cannot count the rejected records", "batch", d.key.ID, "err", err)
		rejections = nil
	} else if rejections == nil {
		rejections = Rejections{}
	}
	d.report(rejections)
	return rejections, nil
}

// judgeRefill marks a gap if the batch is still short.
func (d *delivery) judgeRefill(ctx context.Context) error {
	rows, err := d.Ledger.Rows(ctx, d.key, d.attempt.ID)
	if err == nil && rows.Count < d.batch.Records() {
		d.outcome.Mark, d.outcome.Error = ledger.Gap, fmt.Sprintf("%d of its %d records: %s", d.batch.Records()-rows.Count, d.batch.Records(), d.outcome.Error)
		slog.Error("records are lost: see the view loading_gaps", "batch", d.key.ID, "cause", d.outcome.Error)
	}
	return err
}

// try makes one attempt. It writes before it looks, as a holder or another loader does, so one always sees the other.
func (d *delivery) try(ctx, running context.Context) error {
	if err := d.Ledger.Confirm(running); err != nil {
		return finalIfForgotten(err)
	}
	d.attempt = d.Ledger.Begin(rand.Uint64(), d.config.InsertTimeout)
	if err := d.record(running, ledger.Open, ""); err != nil {
		return err
	}
	f, err := d.look(running, d.batch, d.attempt, d.known)
	if err != nil {
		return errors.Join(err, d.record(running, ledger.Withdrawn, err.Error()))
	}
	d.assess(f)
	v := decide(f)
	switch v.action {
	case finish:
		d.finished = true
		return nil
	case insert, skip:
		return d.insert(running, f, v.action == skip)
	}
	if err := d.record(running, ledger.Withdrawn, v.reason); err != nil {
		return err
	}
	if v.action == hold {
		return d.waitWhileHeld(ctx, f)
	}
	return d.stepBack(running, d.batch, v)
}

func (d *delivery) record(ctx context.Context, state ledger.State, why string) error {
	d.attempt.Error = why
	return d.Ledger.Record(ctx, d.batch, d.attempt, state)
}

// assess notes what can leave the tables at odds although the batch is delivered.
func (d *delivery) assess(f facts) {
	const clockSlack = 2 * time.Second
	restarted := !d.serversSince.IsZero() && f.gate.StartedAt.Sub(d.serversSince) > clockSlack
	switch d.serversSince = f.gate.StartedAt; {
	case f.tokenIsVoid():
		d.damage = "ClickHouse was upgraded or converted, or forgot the token, while the batch was unfinished"
	case f.own.Done && f.own.Failures > 0 && !f.refills:
		d.damage = "the batch was ended for us, and may have to be taken from the landing table"
	case len(f.own.SetAside) > 0:
		d.damage = "a record was set aside after some tables had taken it"
	case restarted, f.own.Begun && f.gate.StartedAt.After(f.own.BegunAt.Add(-time.Second)):
		d.damage = "ClickHouse has restarted, and may have lost a part"
	}
}

func (d *delivery) insert(ctx context.Context, f facts, skips bool) error {
	if d.Buffer.SetAside(f.own.SetAside); f.own.Withheld {
		d.Buffer.Withhold()
	}
	statement := d.Buffer.Insert(d.Table, d.attempt.NotAfter, nil)
	if f.tokenIsVoid() || f.refills {
		// The tables may know the batch's own token. Two loaders that send the same rest have the same one.
		statement = d.Buffer.Insert(d.Table, d.attempt.NotAfter, f.own.Landed)
		statement.Token += fmt.Sprint("-after-", len(f.own.Landed), "-", f.own.Refills)
	}
	statement.Release, statement.Quorum = database.ReleaseOf(f.gate.OldestVersion), f.gate.Quorum
	statement.QueryID = d.attempt.QueryID(d.key, d.database)
	statement.SkipsViews = skips
	start := time.Now()
	err := statement.Send(ctx, d.inserts, d.overHTTP)
	if err != nil {
		d.known.thrown = err
		d.fail(ctx, err, database.Code(err) != 0)
	} else if skips {
		err = d.count(ctx, f)
	}
	if err != nil {
		return fmt.Errorf("batch %s: %w", d.key.ID, err)
	}
	metrics.InsertTime.Observe(time.Since(start).Seconds())
	d.finished, d.inserted = true, true
	return nil
}

// fail leaves an attempt without an answer open until its deadline, since its insert may still come.
func (d *delivery) fail(ctx context.Context, cause error, isAnswered bool) {
	if d.known.failures++; database.IsAboutSize(cause) {
		d.attempt.Mark = ledger.TooDear
		d.Buffer.Spare()
	}
	if isAnswered {
		_ = d.record(ctx, ledger.Failed, cause.Error()) // If this fails too, the deadline ends the attempt.
	}
	if d.known.failures%(2*stalledAfter) == stalledAfter && d.config.Mender != nil {
		var lone *batch.Buffer
		if d.Buffer.Rows() == 1 {
			lone = d.Buffer.Copy()
		}
		d.config.Mender.Stalled(lone)
	}
}

func (d *delivery) waitWhileHeld(ctx context.Context, f facts) (err error) {
	slog.Info("loading is held", "reason", f.gate.HoldReason)
	metrics.Held.Inc()
	defer metrics.Held.Dec()
	defer metrics.Waiting("hold")()
	for decide(f).action == hold {
		if err := backoff.Sleep(ctx, holdPoll); err != nil {
			return err
		}
		if f.gate, f.own.History, err = d.Ledger.Read(ctx, d.key, d.attempt.ID); err != nil {
			return err
		}
	}
	slog.Info("loading goes on")
	return nil
}

// report tells the log, the mender and the metrics about the batch.
func (d *delivery) report(rejections Rejections) {
	if d.damage != "" {
		slog.Warn("the tables may disagree until `skyhouse check --repair` has run", "batch", d.key.ID, "cause", d.damage)
		if d.config.Mender != nil {
			d.config.Mender.Damaged()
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
