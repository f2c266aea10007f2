// Package files loads files exactly once. A file is known by a digest of its records and a record
// by its number, so the ledger can tell what is loaded whatever the file is called or however it is saved.
package files

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"skyhouse/loader/internal/ingest/deliver"
	"skyhouse/loader/internal/ingest/input"
)

// A Summary counts what became of records.
type Summary struct {
	Records       uint64
	AlreadyLoaded uint64
	Rejected      map[string]uint64
}

// Add counts a delivered batch.
func (s *Summary) Add(records int, rejections map[string]uint64) {
	s.Records += uint64(records)
	for reason, count := range rejections {
		if s.Rejected == nil {
			s.Rejected = map[string]uint64{}
		}
		s.Rejected[reason] += count
	}
}

// A Loader loads files through one writer.
type Loader struct {
	Writer *deliver.Writer
	Batch  *deliver.Batch
	// Progress, if set, is called after each batch with the records passed and those in the file.
	Progress func(done, total int64)
	Summary  Summary
}

// Load reads the file once to check and identify it, so that a broken one loads nothing, and once to load it.
func (l *Loader) Load(ctx context.Context, file *input.File) error {
	digest, total, err := file.Digest(ctx)
	if err != nil {
		return err
	}
	f := &fileLoad{
		Loader: l, file: file, total: total,
		partition: deliver.Partition{Stream: "file:" + hex.EncodeToString(digest[:16]), Topic: "file:" + filepath.Base(file.Name())},
	}
	for {
		err := f.finishLeftovers(ctx)
		if err == nil {
			err = f.loadRest(ctx)
		}
		if !deliver.MustReadAnew(err) {
			return err
		}
	}
}

// A fileLoad is the way through one file.
type fileLoad struct {
	*Loader
	file      *input.File
	partition deliver.Partition
	total     int64
	// passed is how many records, from the first on, the summary has counted.
	passed int64
	// replayed holds the records that the summary has counted out of turn.
	replayed []deliver.Span
}

// finishLeftovers replays the batches of the file that other runs have begun.
func (f *fileLoad) finishLeftovers(ctx context.Context) error {
	plans, err := f.Writer.Unfinished(ctx)
	if err != nil {
		return err
	}
	for _, plan := range plans {
		if r := plan.Ranges[0]; r.Stream == f.partition.Stream {
			if err := f.replay(ctx, plan.LoadedAt, r.Span); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fileLoad) replay(ctx context.Context, loadedAt time.Time, span deliver.Span) error {
	f.Batch.Reset()
	f.Batch.LoadedAt = loadedAt
	err := f.visit(ctx, span, func(record input.Record, offset int64) error {
		f.add(record, offset)
		return nil
	})
	if err != nil {
		return err
	}
	if err := f.deliver(ctx, span.End); err != nil {
		return err
	}
	f.replayed = append(f.replayed, span)
	return nil
}

// loadRest loads the records that no finished batch holds.
func (f *fileLoad) loadRest(ctx context.Context) error {
	landed, err := f.Writer.Landed(ctx, map[deliver.Partition]int64{f.partition: 0})
	if err != nil {
		return err
	}
	isLanded := func(offset int64) bool { return landed[f.partition].Skip(offset) > offset }

	f.Batch.Reset()
	return f.visit(ctx, deliver.Span{First: f.passed, End: f.total}, func(record input.Record, offset int64) error {
		if isLanded(offset) {
			f.skip(offset)
			return nil
		}
		if f.Batch.Rows() == 0 {
			f.Batch.LoadedAt = f.Writer.Now()
		}
		f.add(record, offset)
		if next := offset + 1; f.Batch.Full() || next == f.total || isLanded(next) {
			if err := f.deliver(ctx, next); err != nil {
				return err
			}
			f.passed = next
		}
		return nil
	})
}

// visit reads the file anew, and hands over the records of a span.
func (f *fileLoad) visit(ctx context.Context, span deliver.Span, take func(record input.Record, offset int64) error) error {
	offset := int64(0)
	for record, err := range f.file.Records() {
		if err = cmp.Or(err, ctx.Err()); err == nil && span.First <= offset && offset < span.End {
			err = take(record, offset)
		}
		if offset++; err != nil || offset >= span.End {
			return err
		}
	}
	if offset < span.End {
		return fmt.Errorf("%s changed while it was loading: it had %d records and now has %d", f.file.Name(), f.total, offset)
	}
	return nil
}

func (f *fileLoad) skip(offset int64) {
	f.passed = offset + 1
	if !slices.ContainsFunc(f.replayed, func(s deliver.Span) bool { return s.First <= offset && offset < s.End }) {
		f.Summary.Records++
		f.Summary.AlreadyLoaded++
	}
}

func (f *fileLoad) add(record input.Record, offset int64) {
	f.Batch.Add(deliver.Record{
		Partition: f.partition, Offset: offset, Time: f.Batch.LoadedAt,
		Value: record.Bytes, Size: record.Size, Weight: record.Weight, JSON: record.JSON,
	})
}

// deliver sends the batch, which ends just before the given offset.
func (f *fileLoad) deliver(ctx context.Context, end int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	f.Batch.Backlog = uint64(f.total - end)
	rejections, err := f.Writer.Deliver(ctx, f.Batch)
	if err != nil {
		return err
	}
	f.Summary.Add(f.Batch.Rows(), rejections)
	f.Batch.Reset()
	if f.Progress != nil {
		f.Progress(end, f.total)
	}
	return nil
}
