package batch

import "time"

const (
	// sparingLasts is how long batches stay small after the server could not take one. Each new try at the full size may cost a repair.
	sparingLasts = 10 * time.Minute
	// leastSparedBytes keeps a passing shortage of memory from slowing loading to a crawl for that long.
	leastSparedBytes = 8 << 20
)

// A restraint keeps batches below the configured size after a failure. Zero is no limit.
type restraint struct {
	rows, bytes int
	bytesSince  time.Time
}

func (r restraint) stops(rows, bytes int) bool {
	return r.rows > 0 && rows >= r.rows || r.bytes > 0 && bytes >= r.bytes
}

// Halve makes the next batch half as long as this one.
func (b *Buffer) Halve() { b.restraint.rows = max(b.Rows()/2, 1) }

// Spare keeps batches to half the bytes of this one, for a while.
func (b *Buffer) Spare() {
	b.restraint.bytes, b.restraint.bytesSince = max(b.Bytes/2, leastSparedBytes), time.Now()
}

// Relax lets batches grow again, once one has loaded.
func (b *Buffer) Relax() {
	if b.restraint.rows *= 2; b.restraint.rows >= b.config.BatchRows {
		b.restraint.rows = 0
	}
	if time.Since(b.restraint.bytesSince) > sparingLasts {
		b.restraint.bytes = 0
	}
}
