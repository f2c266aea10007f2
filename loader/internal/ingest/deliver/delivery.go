package deliver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/common/metrics"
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
	d.attempt.Mark, d.attempt.MissedTables = d.outcome.Mark, d.outcome.MissedTables
	if err := backoff.Forever(running, "ledger", func() error { return d.record(running, ledger.Done, d.outcome.Error) }); err != nil {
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
	case len(f.own.SetAside) > 0:
		d.damage = "a record was set aside after some tables had taken it"
	case restarted, f.own.Begun && f.gate.StartedAt.After(f.own.BegunAt.Add(-time.Second)):
		d.damage = "ClickHouse has restarted, and may have lost a part"
	}
}

func (d *delivery) insert(ctx context.Context, f facts, skips bool) error {
	d.Buffer.SetAside(f.own.SetAside)
	statement := d.Buffer.Insert(d.Table, d.attempt.NotAfter, nil)
	if f.tokenIsVoid() || f.refills {
		// The tables may know the batch's own token. Two loaders that send the same rest have the same one.
		statement = d.Buffer.Insert(d.Table, d.attempt.NotAfter, f.own.Landed)
		statement.Token += fmt.Sprint("-after-", len(f.own.Landed), "-", f.own.Refills)
	}
	statement.Release, statement.Quorum = database.ReleaseOf(f.gate.OldestVersion), f.gate.Quorum
	statement.QueryID = d.attempt.QueryID(d.key, d.database)
	var skipped []string
	if skips {
		statement.Skipped = func(text string) { skipped = append(skipped, text) }
	}
	start := time.Now()
	err := statement.Send(ctx, d.inserts, d.overHTTP)
	if err == nil && skips {
		err = d.noteSkipped(f, skipped)
	}
	// Without an answer the insert may still come, so the attempt stays open until its deadline.
	if database.Code(err) != 0 {
		d.fail(ctx, err)
	}
	if err != nil {
		return fmt.Errorf("batch %s: %w", d.key.ID, err)
	}
	metrics.InsertTime.Observe(time.Since(start).Seconds())
	d.finished, d.inserted = true, true
	return nil
}

func (d *delivery) fail(ctx context.Context, thrown error) {
	_ = d.record(ctx, ledger.Failed, thrown.Error()) // If this fails too, the deadline ends the attempt.
	d.known.thrown = thrown
	if d.known.failures++; d.known.failures%(4*stalledAfter) == stalledAfter && d.config.Mender != nil {
		d.config.Mender.Stalled()
	}
}

// noteSkipped finds out from the server's errors which tables lack the batch. None but a DBA's may.
func (d *delivery) noteSkipped(f facts, errorTexts []string) error {
	missed := blamed(f.fed, f.thrown.Error())
	for _, text := range errorTexts {
		tables := blamed(f.fed, text)
		if missed = append(missed, tables...); len(tables) == 0 {
			d.known.thrown = nil
			return errors.New(text)
		}
	}
	if len(errorTexts) == 0 { // As over HTTP, where the server does not tell.
		for _, table := range f.fed {
			if len(table.OwnViews) > 0 {
				missed = append(missed, table.Name)
			}
		}
	}
	var views []string
	for _, table := range f.fed {
		views = append(views, slices.DeleteFunc(slices.Clone(table.OwnViews), func(view string) bool {
			return !slices.Contains(missed, table.Name) || slices.Contains(views, view)
		})...)
	}
	cause, _, _ := strings.Cut(f.thrown.Error(), ": while executing")
	d.outcome.MissedTables, d.outcome.Error = slices.Compact(slices.Sorted(slices.Values(missed))), "view "+strings.Join(views, " or ")+" failed: "+cause
	slog.Error("a view of your own fails, so loading goes on without it: mend it, then run `skyhouse check --repair`",
		"batch", d.key.ID, "tables", d.outcome.MissedTables, "err", f.thrown)
	return nil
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
