package batch

import (
	"slices"
	"time"

	"skyhouse/loader/internal/common/ledger"
)

const (
	// sparingLasts is how long batches stay small after the server could not take one. Each new try at the full size may cost a repair.
	sparingLasts = 10 * time.Minute
	// leastSparedBytes keeps a passing shortage of memory from slowing loading to a crawl for that long.
	leastSparedBytes = 8 << 20
	// splitsLast is how long after the last split they are all remembered. Every record is compared with them.
	splitsLast = 10 * time.Minute
)

// A restraint keeps batches below the configured size after a failure.
type restraint struct {
	// splits has the latest first.
	splits   []*split
	splitsAt time.Time
	// within is the split that the batch's records come from, or nil.
	within *split

	bytes      int
	bytesUntil time.Time
}

// A split is a batch that was given up. Its records load apart from all others, in batches of at most so many rows.
// So each further failure leaves fewer suspects, however much else arrives meanwhile.
type split struct {
	ranges []ledger.Range
	rows   int
}

func (r *restraint) splitOf(partition ledger.Partition, offset int64) *split {
	for _, s := range r.splits {
		if slices.ContainsFunc(s.ranges, func(part ledger.Range) bool { return part.Contains(offset) && part.Partition == partition }) {
			return s
		}
	}
	return nil
}

func (r *restraint) stops(rows, bytes int) bool {
	return r.within != nil && rows >= r.within.rows || r.bytes > 0 && bytes >= r.bytes
}

// reset readies it for a new batch.
func (r *restraint) reset() {
	if r.within = nil; time.Now().After(r.bytesUntil) {
		r.bytes = 0
	}
	if time.Since(r.splitsAt) > splitsLast {
		r.splits = nil
	}
}

// Admits reports whether a record may join those in the batch. A source that reads several partitions side by side must ask.
func (b *Buffer) Admits(partition ledger.Partition, offset int64) bool {
	return b.Rows() == 0 || b.restraint.splitOf(partition, offset) == b.restraint.within
}

// Halve has the records of this batch loaded in batches of half its length.
func (b *Buffer) Halve() {
	b.restraint.splits = slices.Insert(b.restraint.splits, 0, &split{slices.Clone(b.Ranges), max(b.Rows()/2, 1)})
	b.restraint.splitsAt = time.Now()
}

// IsHalved reports whether the batch's records come from one that was split.
func (b *Buffer) IsHalved() bool { return b.restraint.within != nil }

// Spare keeps batches to half the bytes of this one, for a while.
func (b *Buffer) Spare() {
	b.restraint.bytes, b.restraint.bytesUntil = max(b.Bytes/2, leastSparedBytes), time.Now().Add(sparingLasts)
}
