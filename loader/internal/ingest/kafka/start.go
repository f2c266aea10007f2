package kafka

import (
	"context"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/common/metrics"
)

// A start is where reading begins in a partition. It may safely be too low, since the ledger skips what is loaded.
type start struct {
	offset int64
	trail  trail
	// why is set if the offset is not simply the loader's own commit.
	why string
	// gone is what should be loaded, and Kafka no longer has.
	gone ledger.Offsets
}

// readStarts tests every commit against the ledger.
func (s *session) readStarts(ctx context.Context, committed kadm.OffsetResponses, extents map[ledger.Partition]ledger.Offsets) (map[ledger.Partition]start, error) {
	starts := map[ledger.Partition]start{}
	for _, lane := range s.lanes {
		claims := map[ledger.Partition]int64{}
		for partition := range extents {
			if _, done := starts[partition]; !done && slices.Contains(lane.topics, partition.Topic) {
				claims[partition] = claimOf(commitOf(committed, partition))
			}
		}
		known, err := lane.Ledger.LoadedThrough(ctx, claims)
		if err != nil {
			return nil, err
		}
		for partition := range claims {
			starts[partition] = startOf(partition, commitOf(committed, partition), extents[partition], known[partition], time.Now())
		}
	}
	return starts, nil
}

// commitOf has the offset -1 if there is none, and a note without a version if another tool made it.
func commitOf(committed kadm.OffsetResponses, partition ledger.Partition) commit {
	c, found := committed.Lookup(partition.Topic, partition.Number)
	if !found {
		return commit{offset: -1}
	}
	if n, ours := readNote(c.Metadata); ours {
		return commit{c.At, n}
	}
	return commit{offset: c.At}
}

// claimOf returns the offset up to which a commit says that the ledger has records.
func claimOf(c commit) int64 {
	switch {
	case c.offset < 0:
		return math.MaxInt64
	case c.note.Trail != nil:
		return c.note.Trail.Loaded
	}
	return c.offset
}

// startOf takes in known how far the ledger goes within the commit's claim, or 0.
func startOf(partition ledger.Partition, c commit, extent ledger.Offsets, known int64, now time.Time) start {
	s := start{offset: c.offset}
	if c.note.Trail != nil {
		s.trail = *c.note.Trail
	}
	switch ours := c.note.Version != 0; {
	case c.offset < 0: // A new group, or one whose offsets have expired. Only the ledger knows where loading stood.
		s = start{offset: extent.First, trail: trail{Start: extent.First}}
		if known > 0 {
			s.gone = ledger.Offsets{First: known, End: extent.First}
		}
		return s
	case ours && c.note.Stream != partition.Stream:
		return start{offset: extent.First, trail: trail{Start: extent.First}, why: "the commit is from an earlier topic of this name, starting at the earliest offset"}
	case c.offset > extent.End:
		return start{offset: extent.First, trail: trail{Start: extent.First}, why: "the commit is past the end of the partition, starting at the earliest offset"}
	case !ours:
		s.trail, s.why = trail{Start: c.offset}, "starting at an offset that another tool committed"
	case known >= claimOf(c):
	case s.trail.At > 0 && now.Sub(time.Unix(s.trail.At, 0)) > ledger.Remembers:
	default:
		s.offset, s.why = max(known, s.trail.Start), "the commit is ahead of the ledger, as after a restore: loading again what the database lacks"
		if c.note.Trail == nil && known == 0 { // Nothing says where this group began.
			s.offset = min(extent.First, c.offset)
		}
		s.trail.Loaded, s.trail.At = known, now.Unix()
	}
	s.gone, s.offset = ledger.Offsets{First: s.offset, End: extent.First}, max(s.offset, extent.First)
	return s
}

func (s start) report(partition ledger.Partition) {
	if s.why != "" {
		slog.Warn(s.why, "topic", partition.Topic, "partition", partition.Number, "offset", s.offset)
	}
	if s.gone.End > s.gone.First {
		reportExpired(partition, s.gone)
	}
}

func reportExpired(partition ledger.Partition, gone ledger.Offsets) {
	metrics.Skipped.WithLabelValues("expired").Add(float64(gone.End - gone.First))
	slog.Error("offsets expired from Kafka before they were loaded",
		"topic", partition.Topic, "partition", partition.Number, "first", gone.First, "last", gone.End-1)
}
