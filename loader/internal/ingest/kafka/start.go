package kafka

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"skyhouse/loader/internal/common/ledger"
)

// A start is where reading begins in a partition. It may safely be too low, since the ledger skips what is loaded.
type start struct {
	offset int64
	trail  trail
	lineage
	// lags says that the commit is not the end of the matter: records before it must be loaded, or are lost.
	lags bool
	// reloads says that the database has lost records which the commit had passed.
	reloads bool
	// why is set if the offset is not simply the loader's own commit.
	why string
	// gone is what should be loaded, and Kafka no longer has.
	gone ledger.Offsets
}

// readStarts tests every commit against the ledger.
func (s *session) readStarts(ctx context.Context, committed kadm.OffsetResponses, extents map[ledger.Partition]ledger.Offsets) (map[ledger.Partition]start, error) {
	starts := map[ledger.Partition]start{}
	for _, lane := range slices.CompactFunc(slices.Clone(s.lanes), func(a, b lane) bool { return a.Table == b.Table }) {
		lineages, err := s.readLineages(ctx, lane, extents)
		if err != nil {
			return nil, err
		}
		claims := map[ledger.Partition]int64{}
		for partition, l := range lineages {
			claims[l.of(partition)] = claimOf(commitOf(committed, partition))
		}
		known, err := lane.Ledger.LoadedThrough(ctx, claims)
		if err != nil {
			return nil, err
		}
		for partition, l := range lineages {
			c, through := commitOf(committed, partition), known[l.of(partition)]
			if l.predecessor != "" {
				through = l.end
			}
			// A commit under an earlier identity holds up to the cut.
			if c.note.Version != 0 && c.note.Stream != l.stream && s.streams.isOf(c.note.Stream, partition.Topic) {
				if c.note.Stream != s.streams.withoutID(partition.Topic) {
					c.offset = min(c.offset, l.end)
				}
				c.note.Stream, c.note.Trail = l.stream, &trail{Start: min(cmp.Or(c.note.Trail, &trail{}).Start, c.offset)}
			}
			from := startOf(l.of(partition), c, extents[partition], through, time.Now())
			from.lineage = l
			starts[partition] = from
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
		s.trail, s.why = trail{Start: c.offset, From: min(known, c.offset)}, "starting at an offset that another tool committed"
	case known >= claimOf(c):
	case s.trail.At > 0 && now.Sub(time.Unix(s.trail.At, 0)) > ledger.Remembers:
	default:
		s.offset, s.why = known, "the commit is ahead of the ledger, as after a restore: loading again what the database lacks"
		if known >= s.trail.From { // Otherwise records from before the operator's choice are missing too.
			s.offset = max(known, s.trail.Start)
		}
		if c.note.Trail == nil && known == 0 { // Nothing says where this group began.
			s.offset = min(extent.First, c.offset)
		}
		s.trail.Loaded, s.trail.At, s.lags, s.reloads = known, now.Unix(), true, true
	}
	s.gone, s.offset = ledger.Offsets{First: s.offset, End: extent.First}, max(s.offset, extent.First)
	s.lags = s.lags || s.gone.First < s.gone.End
	return s
}

// kafkaOffset lets the client notice by itself if the log is cut off before this offset.
func (s start) kafkaOffset() kgo.Offset {
	if s.epoch > 0 && s.offset == s.end {
		return kgo.NewOffset().At(s.offset).WithEpoch(s.epoch - 1)
	}
	return kgo.NewOffset().At(s.offset)
}
