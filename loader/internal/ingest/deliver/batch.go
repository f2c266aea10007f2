package deliver

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"skyhouse/loader/internal/ingest/decode"
)

// headBytes is how much is kept of a record that is too large.
const headBytes = 4096

// A Record is one message and where it came from.
type Record struct {
	Partition
	Offset int64
	Time   time.Time
	Value  []byte
	Size   int64 // Above len(Value) if Value is only the head.
	JSON   bool
	// Weight is its size in a form that no flag changes, if len(Value) is not that.
	Weight int64
	// IsPayload says that Value was decoded before, and lands as it is.
	IsPayload bool
}

// A position tells a record from all others.
type position struct {
	Stream    string `ch:"stream_id"`
	Partition int32  `ch:"partition"`
	Offset    int64  `ch:"offset"`
}

// A row is what a landing table gets of one record.
type row struct {
	position
	topic                    string
	time                     int64
	rangeIndex               int
	weight                   int64
	payloadStart, payloadEnd int
	unusable                 *problem
}

// A problem says why a record has no payload, and what is kept instead.
type problem struct{ code, detail, raw string }

func (r *row) problem() problem {
	if r.unusable == nil {
		return problem{}
	}
	return *r.unusable
}

// A Batch is the rows of one insert. It is reused, so that loading allocates little.
type Batch struct {
	Plan
	// Backlog and LoadedThrough keep the publishers from sending half-loaded minutes.
	Backlog       uint64
	LoadedThrough time.Time
	// IsRetry says that the records were rejected before.
	IsRetry bool

	config  Config
	decoder *decode.Decoder
	rangeOf map[Partition]int
	bytes   int
	newest  int64

	rows []row
	// payloads holds those of all rows, one after the other.
	payloads []byte
}

// NewBatch makes an empty batch for a landing table.
func NewBatch(config Config, target Target) (*Batch, error) {
	decoder, err := decode.New(target.Message, config.DescriptorSet)
	if err != nil {
		return nil, err
	}
	return &Batch{config: config, decoder: decoder, rangeOf: map[Partition]int{}}, nil
}

// Rows is the number of records in the batch.
func (b *Batch) Rows() int { return len(b.rows) }

// Full reports whether the batch has reached a limit.
func (b *Batch) Full() bool { return b.Rows() >= b.config.BatchRows || b.bytes >= b.config.BatchBytes }

// Holds reports whether the batch has records of a partition.
func (b *Batch) Holds(partition Partition) bool {
	_, found := b.rangeOf[partition]
	return found
}

// Add decodes a record into the batch. The offsets of a partition must rise.
func (b *Batch) Add(record Record) { b.AddAs(record.Partition, record.Offset, record) }

// AddAs is Add for a record that the ledger knows by another position than its row shows.
func (b *Batch) AddAs(partition Partition, offset int64, record Record) {
	i, found := b.rangeOf[partition]
	if !found {
		i = len(b.Ranges)
		b.rangeOf[partition] = i
		b.Ranges = append(b.Ranges, Range{Partition: partition, Span: Span{First: offset}})
	}
	b.Ranges[i].End = offset + 1
	b.Ranges[i].Records++

	r := row{
		position: position{record.Stream, record.Number, record.Offset}, topic: record.Topic, time: max(record.Time.UnixMilli(), 0),
		rangeIndex: i, weight: cmp.Or(record.Weight, int64(len(record.Value))), payloadStart: len(b.payloads),
	}
	r.unusable = b.decode(record)
	r.payloadEnd = len(b.payloads)
	b.bytes += r.payloadEnd - r.payloadStart + len(r.problem().raw)
	b.rows, b.newest = append(b.rows, r), max(b.newest, r.time)
}

// decode appends the payload, or says why there is none.
func (b *Batch) decode(record Record) *problem {
	head := record.Value[:min(len(record.Value), headBytes)]
	var err error
	switch size := max(record.Size, int64(len(record.Value))); {
	case record.IsPayload:
		b.payloads = append(b.payloads, record.Value...)
	case size == 0:
		return &problem{code: "empty"}
	case size > int64(b.config.MaxRecordBytes):
		return &problem{"too_large", fmt.Sprintf("%d bytes, and --max-record-bytes is %d", size, b.config.MaxRecordBytes), string(head)}
	case record.JSON:
		b.payloads, err = b.decoder.AppendJSON(b.payloads, record.Value)
	default:
		b.payloads, err = b.decoder.AppendProto(b.payloads, record.Value)
	}
	switch {
	case errors.Is(err, decode.ErrTooLarge):
		return &problem{"too_large", err.Error(), string(head)}
	case err != nil:
		return &problem{"undecodable", err.Error(), string(record.Value)}
	}
	return nil
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	b.Plan, b.Backlog, b.LoadedThrough, b.bytes, b.newest = Plan{}, 0, time.Time{}, 0, 0
	clear(b.rangeOf)
	clear(b.rows)
	b.rows, b.payloads = b.rows[:0], b.payloads[:0]
}
