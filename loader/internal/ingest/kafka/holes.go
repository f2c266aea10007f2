package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/ingest/batch"
	"skyhouse/loader/internal/ingest/deliver"
)

// FillHoles loads, outside any group, the offsets that were passed over between two loaded ranges. It tells of each hole that it has closed.
func FillHoles(ctx context.Context, connection Connection, db database.Config, batching batch.Config, target batch.Target, closed func(ledger.Range)) error {
	writer, err := deliver.Open(ctx, db, batching, target)
	if err != nil {
		return err
	}
	defer writer.Close()
	for {
		holes, err := writer.Ledger.Holes(ctx)
		if err == nil {
			err = withRefiller(ctx, connection, writer, holes, func(r refiller) error { return r.fillHoles(ctx, closed) })
		}
		if !errors.Is(err, deliver.ErrReadAnew) {
			return err
		}
		// A loader may be at work on the same offsets.
		if err := backoff.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

func (r refiller) fillHoles(ctx context.Context, closed func(ledger.Range)) error {
	// A repair that was interrupted may have left a batch in a hole.
	if err := r.Recover(ctx, r); err != nil {
		return err
	}
	holes, err := r.Ledger.Holes(ctx)
	if err != nil {
		return err
	}
	extents, err := r.readExtents(ctx)
	if err != nil {
		return err
	}
	for _, hole := range holes {
		extent, exists := extents[r.streams.partition(hole.Topic, hole.Number)]
		if !exists || !r.streams.isOf(hole.Stream, hole.Topic) || extent.End < hole.End {
			extent.First = hole.End
		}
		if err := r.fill(ctx, hole, extent.First); err != nil {
			return err
		}
		closed(hole)
	}
	return nil
}

// fill takes the first offset that Kafka still has.
func (r refiller) fill(ctx context.Context, hole ledger.Range, kept int64) error {
	// If only the ledger has lost them, loading them again would count them twice.
	landed, err := r.Ledger.Landed(ctx, hole)
	if err != nil {
		return err
	}
	c := &cursor{partition: hole.Partition, loaded: landed}
	if err := r.recordGap(ctx, c, ledger.Offsets{First: hole.First, End: min(kept, hole.End)}); err != nil {
		return err
	}
	deliverBuffer := func() error {
		if r.Buffer.Rows() == 0 {
			return nil
		}
		defer r.Buffer.Reset()
		r.Buffer.LoadedAt = r.Ledger.Now()
		rejections, err := r.Deliver(ctx)
		r.Delivered(rejections)
		return err
	}
	readable := ledger.Offsets{First: max(kept, hole.First), End: hole.End}
	for _, offsets := range landed.Outside(readable) {
		err := r.scan(ctx, []ledger.Range{{Partition: hole.Partition, Offsets: offsets}}, func(_ ledger.Range, record *kgo.Record) error {
			if r.Buffer.Rows() == 0 {
				if err := r.RefuseErased(ctx, record.Timestamp); err != nil {
					return err
				}
			}
			if r.add(hole.Partition, record); r.Buffer.Full() {
				return deliverBuffer()
			}
			return nil
		})
		if err == nil {
			err = deliverBuffer()
		}
		if err != nil {
			return err
		}
	}
	loaded, err := r.Ledger.Loaded(ctx, map[ledger.Partition]int64{hole.Partition: hole.First})
	if err != nil {
		return err
	}
	var vacant []ledger.Range
	for _, offsets := range loaded[hole.Partition].Outside(readable) {
		vacant = append(vacant, ledger.Range{Partition: hole.Partition, Offsets: offsets})
	}
	return r.Ledger.NoteVacant(ctx, vacant, noRecords+", or have landed already")
}
