package deliver

import (
	"context"
	"errors"
	"log/slog"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/common/metrics"
)

// A Source is where records come from: Kafka, a file, or the rejected records.
type Source interface {
	// Owns reports whether this source is the one to finish a batch.
	Owns(ledger.Batch) bool
	// Reread adds exactly the batch's records to the writer's buffer, or says why it no longer has them all.
	Reread(context.Context, ledger.Batch) (obstacle string, err error)
	// Delivered is told of the batch in the buffer, once every table has it.
	Delivered(rejections map[string]uint64)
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
	return nil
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
	f, err := w.look(ctx, leftover, ledger.Attempt{})
	if err != nil {
		return err
	}
	f.obstacle = obstacle
	v := decide(f)
	if v.action == hold {
		v.action = wait
	}
	return w.stepBack(ctx, leftover, v)
}
