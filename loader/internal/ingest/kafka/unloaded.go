package kafka

import (
	"context"
	"log/slog"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/common/metrics"
)

// The ledger is told of every offset that a worker passes without loading it. So any other between two loaded ranges is a fault.

const noRecords = "they hold transaction markers or aborted records, or were compacted away"

// recordGap tells the ledger of the offsets in gone that were never loaded.
func (w *worker) recordGap(ctx context.Context, c *cursor, gone ledger.Offsets) error {
	for _, gap := range c.loaded.Outside(gone) {
		metrics.Skipped.WithLabelValues("expired").Add(float64(gap.End - gap.First))
		slog.Error("offsets expired from Kafka before they were loaded", "topic", c.partition.Topic, "partition", c.partition.Number, "first", gap.First, "last", gap.End-1)
		err := backoff.Forever(ctx, "ledger", func() error {
			return w.Ledger.Note(ctx, ledger.Batch{LoadedAt: w.Ledger.Now(), Ranges: []ledger.Range{{Partition: c.partition, Offsets: gap}}},
				ledger.Attempt{Mark: ledger.Gap, Error: "they expired from Kafka"}, ledger.Abandoned)
		})
		if err != nil {
			return err
		}
		c.told = max(c.told, gap.End)
	}
	return nil
}

// recordVacant tells the ledger of the offsets that the cursors have passed, and that are neither loaded nor in the batch.
// It comes before the intent, whose commit moves past some of them.
func (w *worker) recordVacant(ctx context.Context) error {
	inBatch := map[ledger.Partition]ledger.OffsetSet{}
	for _, r := range w.Buffer.Ranges {
		inBatch[r.Partition] = ledger.OffsetSet{r.Offsets}
	}
	var vacant []ledger.Range
	for _, c := range w.cursors {
		for _, unloaded := range c.loaded.Outside(ledger.Offsets{First: c.told, End: c.next}) {
			for _, offsets := range inBatch[c.partition].Outside(unloaded) {
				vacant = append(vacant, ledger.Range{Partition: c.partition, Offsets: offsets})
			}
		}
		c.told = max(c.told, c.next)
	}
	return backoff.Forever(ctx, "ledger", func() error { return w.Ledger.NoteVacant(ctx, vacant, noRecords) })
}
