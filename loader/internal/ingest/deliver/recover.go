package deliver

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/common/metrics"
)

// A Source is where records come from: Kafka, a file, or the rejected records.
type Source interface {
	// Owns reports whether this source is the one to finish a batch.
	Owns(ledger.Batch) bool
	// Reread adds the batch's records to the writer's buffer, and says why if it no longer has them all.
	Reread(context.Context, ledger.Batch) (obstacle string, err error)
	// Delivered is told of the batch in the buffer, once every table has it.
	Delivered(rejections Rejections)
}

// Recover finishes the batches that earlier runs left, and must come before a source forms new ones.
// The ledger knows those that were begun; a source may know more, that were only announced.
// Several loaders may replay one batch at once, which its token makes harmless.
func (w *Writer) Recover(ctx context.Context, source Source, announced ...ledger.Batch) error {
	defer w.Buffer.Reset()
	begun, err := backoff.Value(ctx, "ledger", func() ([]ledger.Batch, error) { return w.Ledger.Unfinished(ctx) })
	if err != nil {
		return err
	}
	for _, leftover := range append(begun, announced...) {
		if !source.Owns(leftover) {
			continue
		}
		// What is left of a batch that gives way goes into new batches.
		if err := w.recover(ctx, source, leftover); errors.Is(err, ErrReadAnew) {
			slog.Warn("dropping the intent of a batch that reached no table", "batch", leftover.ID(), "reason", err)
		} else if err != nil {
			return err
		}
	}
	return w.Refill(ctx, source)
}

// Refill sends what the tables lack of the finished batches that are marked short. What the source no longer has is a gap.
func (w *Writer) Refill(ctx context.Context, source Source) error {
	short, err := backoff.Value(ctx, "ledger", func() ([]ledger.Batch, error) { return w.Ledger.Short(ctx) })
	if err != nil {
		return err
	}
	for _, b := range slices.DeleteFunc(short, func(b ledger.Batch) bool { return !source.Owns(b) }) {
		if err := w.RefuseErased(ctx, b.LoadedAt); errors.Is(err, ledger.ErrErased) {
			slog.Error("the tables lack records of a batch", "batch", b.ID(), "err", err)
			continue
		} else if err != nil {
			return err
		}
		slog.Info("loading again what the tables lack of a batch", "batch", b.ID())
		w.Buffer.Reset()
		d := &delivery{Writer: w, known: facts{refills: true}, outcome: ledger.Attempt{Mark: ledger.Refilled}}
		if d.outcome.Error, err = source.Reread(ctx, b); err != nil {
			return err
		}
		w.Buffer.Batch = b
		if _, err := d.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// RefuseErased returns ledger.ErrErased if records of that age may hold a value that has been erased since.
func (w *Writer) RefuseErased(ctx context.Context, age time.Time) error {
	protection, err := backoff.Value(ctx, "ledger", func() (ledger.Protection, error) { return w.Ledger.Protection(ctx) })
	if err == nil && protection.ErasedSince(age) && !w.config.DespiteErasures {
		return ledger.ErrErased
	}
	return err
}

func (w *Writer) recover(ctx context.Context, source Source, leftover ledger.Batch) error {
	history, err := backoff.Value(ctx, "ledger", func() (history ledger.History, err error) {
		_, history, err = w.Ledger.Read(ctx, leftover.Key(), 0)
		return history, err
	})
	if err != nil || history.Ended() {
		return err
	}
	slog.Info("replaying an unfinished batch", "batch", leftover.ID(), "partitions", len(leftover.Ranges))
	w.Buffer.Reset()
	obstacle, err := source.Reread(ctx, leftover)
	if err != nil {
		return err
	}
	if obstacle != "" {
		return backoff.Forever(ctx, "ledger", func() error { return w.giveUp(ctx, leftover, obstacle) })
	}
	metrics.Replays.WithLabelValues(w.Table).Inc()
	// How much waits behind it is not known yet, so the publishers are told to assume a backlog.
	w.Buffer.LoadedAt, w.Buffer.Backlog = leftover.LoadedAt, leftover.Records()
	rejections, err := w.Deliver(ctx)
	if err == nil {
		source.Delivered(rejections)
	}
	return err
}

// giveUp acts on a batch whose records cannot be read again.
func (w *Writer) giveUp(ctx context.Context, leftover ledger.Batch, obstacle string) error {
	f, err := w.look(ctx, leftover, ledger.Attempt{}, facts{obstacle: obstacle})
	if err != nil {
		return err
	}
	v := decide(f)
	if v.action == hold {
		v.action = wait
	}
	return w.stepBack(ctx, leftover, v)
}
