// Package batch gathers decoded records into the rows of one insert.
package batch

import (
	"errors"
	"slices"
	"time"

	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/ingest/decode"
)

// A Target is a landing table and the protobuf message that it takes.
type Target struct {
	Table   string
	Message string
}

// The landing tables.
var (
	Segments = Target{Table: ledger.SegmentTable, Message: decode.SegmentMessage}
	Logs     = Target{Table: ledger.LogTable, Message: decode.LogMessage}
	JVM      = Target{Table: ledger.JVMTable, Message: decode.JVMMessage}
	Meters   = Target{Table: ledger.MeterTable, Message: decode.MeterMessage}
)

// Targets lists them.
var Targets = []Target{Segments, Logs, JVM, Meters}

// TargetOf returns the target of a landing table.
func TargetOf(table string) Target {
	return Targets[slices.IndexFunc(Targets, func(target Target) bool { return target.Table == table })]
}

const maxBatchBytes = 1 << 30

// Config holds the flags that every way of loading shares.
type Config struct {
	BatchRows      int           `default:"100000" help:"Most records in one insert."`
	BatchBytes     int           `default:"125829120" help:"Memory for the batch of each worker. An insert starts once it holds this much JSON."`
	MaxRecordBytes int           `default:"16777216" help:"Larger records are rejected, and only their head is kept."`
	InsertTimeout  time.Duration `default:"1m" help:"Deadline of one attempt to insert. A schema change waits this long for a loader that died in mid-insert."`
	DescriptorSet  string        `placeholder:"FILE" help:"A newer SkyWalking protocol, from protoc --include_imports --descriptor_set_out."`

	// DespiteErasures lets a repair read records again that are older than an erasure.
	DespiteErasures bool `kong:"-"`
	// Mender, if set, is told of what a loader cannot put right itself.
	Mender Mender `kong:"-"`
}

// A Mender works beside the loader, with the rights of an administrator.
type Mender interface {
	// Stalled says that a batch keeps failing. lone is a copy of it if it has only one record, which may never have landed.
	Stalled(lone *Buffer)
	// Damaged says that the tables may disagree.
	Damaged()
}

// Validate refuses limits under which nothing could load.
func (c Config) Validate() error {
	if c.BatchRows < 1 || c.BatchBytes < 1 || c.MaxRecordBytes < 1 {
		return errors.New("--batch-rows, --batch-bytes and --max-record-bytes must be at least 1")
	}
	if c.BatchBytes > maxBatchBytes {
		return errors.New("--batch-bytes must be at most 1 GiB: add workers or loaders instead")
	}
	if c.InsertTimeout < time.Second {
		return errors.New("--insert-timeout must be at least 1s")
	}
	return nil
}
