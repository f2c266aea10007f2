package batch

import (
	"os"
	"runtime/debug"
)

const (
	// baseMemory is what the process needs apart from its batches.
	baseMemory = 32 << 20
	// rowMemory is what a row takes apart from its payload.
	rowMemory = 128
)

// lastPayloadBytes is room for the record that crosses the limit. Its JSON is seldom three times its size.
func (b *Buffer) lastPayloadBytes() int { return min(3*b.config.MaxRecordBytes, b.config.BatchBytes) }

// LimitMemory sets Go's soft memory limit, unless GOMEMLIMIT does, for a number of buffers like this one that each
// need inputBytes to read from. Left alone, the heap would grow to twice the buffers before a collection.
func (b *Buffer) LimitMemory(batches int, inputBytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		batchBytes := b.config.BatchBytes + b.lastPayloadBytes() + rowMemory*b.config.BatchRows
		debug.SetMemoryLimit(baseMemory + int64(batches)*(int64(batchBytes)+inputBytes))
	}
}

// Reserve gives an empty buffer its full size at once, so that growing leaves no old copies behind.
// Pages count as resident only once they are used.
func (b *Buffer) Reserve() { b.payloads = make([]byte, 0, b.config.BatchBytes+b.lastPayloadBytes()) }
