package deliver

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Partition is a sequence of numbered records: a Kafka partition or a file.
type Partition struct {
	// Stream tells apart topics, or files, that have had the same name.
	Stream string
	Topic  string
	Number int32
}

// A Span is the offsets from First up to, but not including, End.
type Span struct{ First, End int64 }

// A Range is what a batch holds of one partition. It has fewer Records than offsets
// where compaction or transactions left gaps.
type Range struct {
	Partition
	Span
	Records uint64
}

func (r Range) String() string {
	return fmt.Sprintf("%s partition %d offsets %d to %d", r.Topic, r.Number, r.First, r.End-1)
}

// A Plan is all that it takes to make a batch again.
type Plan struct {
	LoadedAt time.Time
	Ranges   []Range
}

// ID is the batch's deduplication token. Stored ledgers and commits rely on how it is made.
func (p Plan) ID() string {
	ranges := make([]string, len(p.Ranges))
	for i, r := range p.Ranges {
		ranges[i] = fmt.Sprintf("%s %d %d %d %d", r.Stream, r.Number, r.First, r.End, r.Records)
	}
	slices.Sort(ranges)
	digest := sha256.Sum256([]byte(strings.Join(ranges, "\n")))
	return hex.EncodeToString(digest[:12])
}

// Records is the number of records in all its ranges.
func (p Plan) Records() (records uint64) {
	for _, r := range p.Ranges {
		records += r.Records
	}
	return records
}

// Stuck is the error for an unfinished batch that cannot be replayed safely.
func (p Plan) Stuck(cause string) error {
	return fmt.Errorf("batch %[1]s is unfinished and cannot be replayed: %[2]s. Some tables may have it and others not: "+
		"run `skyhouse abandon %[1]s` and follow its advice", p.ID(), cause)
}

// Spans is a sorted set of offsets.
type Spans []Span

// add takes spans in the order of their first offsets.
func (s Spans) add(span Span) Spans {
	if last := len(s) - 1; last >= 0 && span.First <= s[last].End {
		s[last].End = max(s[last].End, span.End)
		return s
	}
	return append(s, span)
}

// Skip returns the first offset from this one on that is not in the set.
func (s Spans) Skip(offset int64) int64 {
	i, _ := slices.BinarySearchFunc(s, offset, func(span Span, offset int64) int { return cmp.Compare(span.End-1, offset) })
	if i < len(s) && s[i].First <= offset {
		return s[i].End
	}
	return offset
}
