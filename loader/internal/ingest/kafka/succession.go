package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"

	"skyhouse/loader/internal/common/ledger"
)

var errTruncated = errors.New("a new leader has given new records offsets that were read before")

// A lineage is the stream under which the ledger knows a partition from now on.
//
// Two events give a partition a new one: an upgrade of Kafka gives its topic an id, and an unclean
// leader election cuts off its end. The offsets before the cut are then carried over as loaded.
type lineage struct {
	stream string
	// end and epoch are those of the ledger's last record, epoch as in ledger.Range.
	end   int64
	epoch int32
	// predecessor is the stream to carry over from, up to end.
	predecessor string
}

// of returns the partition as the ledger knows it.
func (l lineage) of(partition ledger.Partition) ledger.Partition {
	partition.Stream = l.stream
	return partition
}

func (s *session) readLineages(ctx context.Context, lane lane, extents map[ledger.Partition]ledger.Offsets) (map[ledger.Partition]lineage, error) {
	tips, err := lane.Ledger.Tips(ctx, lane.topics)
	if err != nil {
		return nil, err
	}
	lineages := map[ledger.Partition]lineage{}
	asked := kadm.OffsetForLeaderEpochRequest{}
	for partition, extent := range extents {
		if slices.Contains(lane.topics, partition.Topic) {
			l := s.lineageOf(partition, extent, tips)
			if lineages[partition] = l; l.epoch > 0 {
				asked.Add(partition.Topic, partition.Number, l.epoch-1)
			}
		}
	}
	if len(asked) == 0 {
		return lineages, nil
	}
	epochEnds, err := s.admin.OffsetForLeaderEpoch(ctx, asked)
	for partition, l := range lineages {
		// An epoch that the broker cannot place, such as one that has expired, ends at -1.
		if cut, found := epochEnds[partition.Topic][partition.Number]; found && cut.Err == nil && cut.EndOffset >= 0 && cut.EndOffset < l.end {
			_, generation := splitStream(l.stream)
			lineages[partition] = lineage{stream: fmt.Sprint(partition.Stream, "@", generation+1), end: cut.EndOffset, predecessor: l.stream}
		} else if found && cut.Err != nil {
			err = cmp.Or(err, cut.Err)
		}
	}
	return lineages, err
}

func (s *session) lineageOf(partition ledger.Partition, extent ledger.Offsets, tips []ledger.Tip) lineage {
	l, latest, hadID := lineage{stream: partition.Stream}, int32(-1), false
	var withoutID ledger.Tip
	for _, tip := range tips {
		switch base, generation := splitStream(tip.Stream); {
		case tip.Topic != partition.Topic || tip.Number != partition.Number:
		case base == partition.Stream && generation > latest:
			l, latest = lineage{stream: tip.Stream, end: tip.End, epoch: tip.Epoch}, generation
		case base == s.streams.withoutID(tip.Topic):
			withoutID = tip
		default:
			hadID = true
		}
	}
	if latest < 0 && !hadID && withoutID.End > 0 && withoutID.End <= extent.End {
		l.end, l.predecessor = withoutID.End, withoutID.Stream
	}
	return l
}

// carryOver tells the ledger which offsets of a new stream were loaded under its predecessor.
func (w *worker) carryOver(ctx context.Context, partition ledger.Partition, l lineage) error {
	partition.Stream = l.predecessor
	loaded, err := w.Ledger.Loaded(ctx, map[ledger.Partition]int64{partition: 0})
	if err != nil {
		return err
	}
	// An empty range first, so that the stream is known even if nothing is carried over.
	carried := ledger.Batch{LoadedAt: w.Ledger.Now(), Ranges: []ledger.Range{{Partition: ledger.Partition{Stream: l.stream, Topic: partition.Topic, Number: partition.Number}}}}
	for _, offsets := range loaded[partition] {
		if offsets.End = min(offsets.End, l.end); offsets.First < offsets.End {
			carried.Ranges = append(carried.Ranges, ledger.Range{Partition: carried.Ranges[0].Partition, Offsets: offsets})
		}
	}
	slog.Warn("the partition goes on under a new identity", "topic", partition.Topic, "partition", partition.Number, "from_offset", l.end, "was", l.predecessor, "is", l.stream)
	return w.Ledger.Note(ctx, carried, ledger.Attempt{}, ledger.Done)
}
