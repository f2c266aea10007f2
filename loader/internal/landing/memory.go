package landing

import (
	"os"
	"runtime/debug"

	"skyhouse/loader/internal/database"
)

const (
	// baseMemory is what the process needs apart from its batches.
	baseMemory = 32 << 20
	// rowMemory is what a row takes apart from its payload.
	rowMemory = 128
)

// For returns the configuration for inserts into this database.
func (c Config) For(db database.Config) Config {
	c.overHTTP = db.IsHTTP()
	return c
}

// fullBytes is how much a batch may hold. Over HTTP the driver gathers all pieces and copies them again.
func (c Config) fullBytes() int {
	if c.overHTTP {
		return max(c.BatchBytes/4, 1)
	}
	return c.BatchBytes
}

// lastPayloadBytes is room for the record that crosses the limit. Its JSON is seldom three times its size.
func (c Config) lastPayloadBytes() int { return min(3*c.MaxRecordBytes, c.fullBytes()) }

// LimitMemory sets Go's soft memory limit, unless GOMEMLIMIT does, for a number of batches that each
// need inputBytes to read from. Left alone, the heap would grow to twice the buffers before a collection.
func (c Config) LimitMemory(batches int, inputBytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		batchBytes := c.BatchBytes + c.lastPayloadBytes() + rowMemory*c.BatchRows
		debug.SetMemoryLimit(baseMemory + int64(batches)*(int64(batchBytes)+inputBytes))
	}
}

// Reserve gives an empty batch its full size at once, so that growing leaves no old copies behind.
// Pages count as resident only once they are used.
func (b *Batch) Reserve() {
	b.payloads = make([]byte, 0, b.config.fullBytes()+b.config.lastPayloadBytes())
}
