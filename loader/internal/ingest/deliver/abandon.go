package deliver

import (
	"context"
	"fmt"
	"time"
)

// Abandon ends an unfinished batch, and returns how many of its records have landed.
// With any, the batch counts as done, since reading it again would land those twice.
func (w *Writer) Abandon(ctx context.Context, plan Plan) (landed uint64, err error) {
	var running uint64
	var deadline time.Time
	reading, cancel := ledgerContext(ctx)
	defer cancel()
	err = w.conn.QueryRow(reading, "SELECT count(), max(not_after) FROM running_attempts WHERE batch_id = ?", plan.ID()).Scan(&running, &deadline)
	if err != nil {
		return 0, err
	}
	if running > 0 {
		return 0, fmt.Errorf("a loader may be inserting batch %s until %s: stop the loaders, and try again after that", plan.ID(), deadline.Format(time.RFC3339))
	}
	if err := w.requireAllParts(ctx); err != nil {
		return 0, err
	}
	if landed, err = w.countLanded(ctx, plan.key()); err != nil {
		return 0, err
	}
	if landed > 0 {
		return landed, w.End(ctx, plan, Done)
	}
	return 0, w.End(ctx, plan, Abandoned)
}

// countLanded returns how many records of a batch the tables have.
func (w *Writer) countLanded(ctx context.Context, batch batchKey) (landed uint64, err error) {
	ctx, cancel := ledgerContext(ctx)
	defer cancel()
	err = w.conn.QueryRow(ctx, "SELECT sum(records) FROM landed_counts WHERE loaded_at = fromUnixTimestamp64Milli(toInt64(?)) AND batch_id = ?",
		batch.LoadedAt.UnixMilli(), batch.ID).Scan(&landed)
	return landed, err
}
