package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/metrics"
	"skyhouse/loader/internal/ingest/deliver"
)

// adopt starts afresh under a new assignment: it finishes the batches that earlier owners left,
// and learns which offsets have landed.
func (w *worker) adopt(ctx context.Context, a *assignment) error {
	w.assignment, w.cursors, w.unread = a, nil, nil
	w.batch.Reset()
	if a == nil {
		return nil
	}
	slog.Info("partitions assigned", "count", len(a.extents))
	// A pause outlasts a rebalance, and reading starts again at the commits.
	w.member.client.ResumeFetchPartitions(w.member.client.PauseFetchPartitions(nil))
	defer w.batch.Reset()
	if err := w.finishLeftovers(ctx); err != nil {
		return err
	}
	starts := map[deliver.Partition]int64{}
	for partition, extent := range a.extents {
		starts[partition] = extent.First
	}
	landed, err := backoff.Value(ctx, "ledger", func() (map[deliver.Partition]deliver.Spans, error) { return w.writer.Landed(ctx, starts) })
	if err != nil {
		return err
	}
	w.cursors = map[deliver.Partition]*cursor{}
	for partition, extent := range a.extents {
		c := &cursor{committed: -1, end: extent.End, limit: math.MaxInt64, landed: landed[partition]}
		if w.bounds != nil {
			c.limit = w.bounds[partition].End
		}
		c.skipLanded(extent.First)
		w.cursors[partition] = c
	}
	return w.advance(ctx)
}

// finishLeftovers replays the unfinished batches that touch our partitions. Kafka knows those that never
// reached ClickHouse, and the ledger those whose commits were reset. Other new owners may replay
// the same batch at the same time, which the token makes harmless.
func (w *worker) finishLeftovers(ctx context.Context) error {
	plans, err := backoff.Value(ctx, "ledger", func() ([]deliver.Plan, error) { return w.writer.Unfinished(ctx) })
	if err != nil {
		return err
	}
	for _, plan := range append(plans, w.assignment.intents...) {
		if slices.ContainsFunc(plan.Ranges, w.isResponsibleFor) {
			// What an overtaken intent leaves to load goes into new batches.
			if err := w.finish(ctx, plan); err != nil && !errors.Is(err, deliver.ErrOvertaken) {
				return err
			}
		}
	}
	return nil
}

func (w *worker) isResponsibleFor(r deliver.Range) bool {
	// By name, so that a batch from before the topic was recreated is not passed over in silence.
	partition := w.streams.partition(r.Topic, r.Number)
	_, owned := w.assignment.extents[partition]
	return owned && (!w.config.fills() || r.First < w.bounds[partition].End && r.End > w.bounds[partition].First)
}

func (w *worker) finish(ctx context.Context, plan deliver.Plan) error {
	if ended, _, err := w.writer.Progress(ctx, plan); ended || err != nil {
		return err
	}
	slog.Info("replaying an unfinished batch", "batch", plan.ID(), "partitions", len(plan.Ranges))
	obstacle, err := backoff.Value(ctx, "replay", func() (string, error) { return w.reread(ctx, plan) })
	if err != nil {
		return err
	}
	if obstacle == "" {
		metrics.Replays.WithLabelValues(w.writer.Table()).Inc()
		return w.deliver(ctx)
	}
	overtaken, err := backoff.Value(ctx, "ledger", func() (bool, error) { return w.writer.EndIfOvertaken(ctx, plan) })
	if overtaken || err != nil {
		return err
	}
	switch ended, begun, err := w.writer.Progress(ctx, plan); {
	case ended || err != nil:
		return err
	case begun:
		return plan.Stuck(obstacle)
	}
	slog.Warn("dropping the intent of a batch that reached no table", "batch", plan.ID(), "reason", obstacle)
	return nil
}

// reread fills the batch with the plan's records, or says why Kafka no longer has them all.
func (w *worker) reread(ctx context.Context, plan deliver.Plan) (obstacle string, err error) {
	extents, err := w.readExtents(ctx)
	if err != nil {
		return "", err
	}
	starts := map[string]map[int32]kgo.Offset{}
	open := map[deliver.Partition]deliver.Range{}
	for _, r := range plan.Ranges {
		switch extent, exists := extents[r.Partition]; {
		case !slices.Contains(w.topics, r.Topic):
			return "", backoff.Permanent(fmt.Errorf("unfinished batch %s holds %s: read that topic too until the batch is finished", plan.ID(), r))
		case !exists:
			return fmt.Sprintf("topic %s was deleted and made again", r.Topic), nil
		case r.First < extent.First || r.End > extent.End:
			return fmt.Sprintf("%s expired from Kafka", r), nil
		}
		if starts[r.Topic] == nil {
			starts[r.Topic] = map[int32]kgo.Offset{}
		}
		starts[r.Topic][r.Number], open[r.Partition] = kgo.NewOffset().At(r.First), r
	}
	client, err := kgo.NewClient(slices.Concat(w.options, []kgo.Opt{kgo.ConsumePartitions(starts), kgo.ConsumeResetOffset(kgo.NoResetOffset())})...)
	if err != nil {
		return "", err
	}
	defer client.Close()

	w.batch.Reset()
	for len(open) > 0 {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return "", err
		}
		for record := range fetches.RecordsAll() {
			r, wanted := open[w.streams.partition(record.Topic, record.Partition)]
			if wanted && record.Offset < r.End {
				w.add(r.Partition, record)
			}
			if wanted && record.Offset >= r.End-1 {
				delete(open, r.Partition)
				client.PauseFetchPartitions(map[string][]int32{r.Topic: {r.Number}})
			}
		}
	}
	if w.batch.ID() != plan.ID() {
		return "compaction removed some of its records from Kafka", nil
	}
	// How much waits behind it is not known yet, so the publishers are told to assume a backlog.
	w.batch.LoadedAt, w.batch.Backlog = plan.LoadedAt, uint64(w.batch.Rows())
	return "", nil
}
