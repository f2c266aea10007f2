package kafka

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/ledger"
)

// adopt starts afresh under a new assignment: it finishes the batches that earlier owners left,
// and learns which offsets are loaded.
func (w *worker) adopt(ctx context.Context, a *assignment) error {
	w.assignment, w.cursors, w.unread = a, nil, nil
	w.Buffer.Reset()
	if a == nil {
		return nil
	}
	slog.Info("partitions assigned", "count", len(a.extents))
	w.Ledger.Expect(a.landmark)
	if err := w.awaitProtection(ctx, a.needs); err != nil {
		return err
	}
	// A pause outlasts a rebalance, and reading starts again at the commits.
	w.member.client.ResumeFetchPartitions(w.member.client.PauseFetchPartitions(nil))
	// Kafka knows the batches that never reached ClickHouse, and the ledger those whose commits were reset.
	if err := w.Recover(ctx, w, a.intents...); err != nil {
		return err
	}
	from := map[ledger.Partition]int64{}
	for partition, extent := range a.extents {
		s := a.starts[partition]
		if s.predecessor != "" {
			if err := backoff.Forever(ctx, "ledger", func() error { return w.carryOver(ctx, partition, s.lineage) }); err != nil {
				return err
			}
		}
		if from[s.of(partition)] = extent.First; s.gone.First < s.gone.End {
			from[s.of(partition)] = s.gone.First
		}
	}
	loaded, err := backoff.Value(ctx, "ledger", func() (map[ledger.Partition]ledger.OffsetSet, error) { return w.Ledger.Loaded(ctx, from) })
	if err != nil {
		return err
	}
	w.cursors = map[ledger.Partition]*cursor{}
	for partition, extent := range a.extents {
		s := a.starts[partition]
		c := &cursor{
			partition: s.of(partition), readThrough: s.end, epoch: s.epoch, trail: s.trail,
			committed: -1, end: extent.End, limit: math.MaxInt64, loaded: loaded[s.of(partition)],
		}
		if w.bounds != nil {
			c.limit = w.bounds[partition].End
		}
		if err := w.recordGap(ctx, c, s.gone); err != nil {
			return err
		}
		c.skipLoaded(extent.First)
		c.told = c.next
		w.cursors[partition] = c
	}
	return w.advance(ctx)
}

// Owns reports whether a batch touches one of our partitions.
func (w *worker) Owns(b ledger.Batch) bool {
	return slices.ContainsFunc(b.Ranges, func(r ledger.Range) bool {
		// By name, so that a batch from before the topic was recreated is not passed over in silence.
		partition := w.streams.partition(r.Topic, r.Number)
		_, owned := w.assignment.extents[partition]
		return owned && (!w.config.fills() || r.First < w.bounds[partition].End && r.End > w.bounds[partition].First)
	})
}

// Reread reads the whole batch, even from partitions that have other owners now.
func (w *worker) Reread(ctx context.Context, b ledger.Batch) (obstacle string, err error) {
	return backoff.Value(ctx, "replay", func() (string, error) { return w.reread(ctx, b) })
}

func (w *worker) reread(ctx context.Context, b ledger.Batch) (obstacle string, err error) {
	extents, err := w.readExtents(ctx)
	if err != nil {
		return "", err
	}
	var readable []ledger.Range
	for _, r := range b.Ranges {
		partition := w.streams.partition(r.Topic, r.Number)
		switch extent, exists := extents[partition]; {
		case !slices.Contains(w.topics, r.Topic):
			return "", backoff.Permanent(fmt.Errorf("unfinished batch %s holds %s: read that topic too until the batch is finished", b.ID(), r))
		case !exists || !w.streams.isOf(r.Stream, r.Topic):
			obstacle = fmt.Sprintf("topic %s was deleted and made again", r.Topic)
			continue
		case r.First < extent.First || r.End > extent.End:
			obstacle = fmt.Sprintf("%s expired from Kafka", r)
			if r.First, r.End = max(r.First, extent.First), min(r.End, extent.End); r.First >= r.End {
				continue
			}
		}
		readable = append(readable, r)
	}
	w.Buffer.Reset()
	err = w.scan(ctx, readable, func(r ledger.Range, record *kgo.Record) error {
		w.add(r.Partition, record)
		return nil
	})
	if err == nil && obstacle == "" && w.Buffer.ID() != b.ID() {
		obstacle = "compaction removed some of its records from Kafka, or an unclean leader election did"
	}
	return obstacle, err
}

// scan visits the records of ranges that Kafka has, one range to a partition, outside the group.
func (w *worker) scan(ctx context.Context, ranges []ledger.Range, visit func(ledger.Range, *kgo.Record) error) error {
	starts := map[string]map[int32]kgo.Offset{}
	open := map[ledger.Partition]ledger.Range{}
	for _, r := range ranges {
		if starts[r.Topic] == nil {
			starts[r.Topic] = map[int32]kgo.Offset{}
		}
		starts[r.Topic][r.Number], open[w.streams.partition(r.Topic, r.Number)] = kgo.NewOffset().At(r.First), r
	}
	client, err := kgo.NewClient(slices.Concat(w.options, []kgo.Opt{kgo.ConsumePartitions(starts), kgo.ConsumeResetOffset(kgo.NoResetOffset())})...)
	if err != nil {
		return err
	}
	defer client.Close()
	for len(open) > 0 {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return err
		}
		for record := range fetches.RecordsAll() {
			partition := w.streams.partition(record.Topic, record.Partition)
			r, wanted := open[partition]
			if wanted && record.Offset < r.End && (r.Epoch == 0 || record.LeaderEpoch < r.Epoch) {
				if err := visit(r, record); err != nil {
					return err
				}
			}
			if wanted && record.Offset >= r.End-1 {
				delete(open, partition)
				client.PauseFetchPartitions(map[string][]int32{r.Topic: {r.Number}})
			}
		}
	}
	return nil
}
