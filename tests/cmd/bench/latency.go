package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// warmUp lets a contender start, join its group and make its first insert.
	warmUp = 10 * time.Second
	// steadyPeriod is measured. It is a whole number of rounds of each scheduled view.
	steadyPeriod = 3 * time.Minute
)

// A flow is steady traffic, in segments a second, and who loads it.
type flow struct {
	name, contender string
	rate            int
	flags           []string
}

// The flows of a round run side by side, so that they meet the same machine.
var (
	sideBySide  = []flow{{"2,000/s", "skyhouse", 2000, nil}, {"2,000/s, collector", "collector", 2000, nil}}
	otherRounds = [][]flow{
		// A neighbour on the same cores adds to the delay.
		{{"2,000/s, alone", "skyhouse", 2000, nil}},
		{{"2,000/s, --batch-wait 200ms", "skyhouse", 2000, []string{"--batch-wait", "200ms"}}},
		{{"100/s", "skyhouse", 100, nil}, {"idle", "skyhouse", 0, nil}},
	}
)

// latency sends steady traffic. Only the comparison is repeated.
func (b *bench) latency(ctx context.Context) error {
	for _, kind := range b.Traffic {
		if err := b.latencyOn(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) latencyOn(ctx context.Context, kind string) error {
	results, details := newTable("%s: steady traffic, %d runs", kind, b.Runs), newTable("Skyhouse by view and table")
	for _, round := range append(slices.Repeat([][]flow{sideBySide}, b.Runs), otherRounds...) {
		var flows errgroup.Group
		for _, steady := range round {
			if slices.Contains(b.Contenders, steady.contender) {
				flows.Go(func() error { return b.followSteadyTraffic(ctx, kind, steady, results, details) })
			}
		}
		if err := flows.Wait(); err != nil {
			return err
		}
	}
	results.print()
	details.print()
	return nil
}

func (b *bench) followSteadyTraffic(ctx context.Context, kind string, steady flow, results, details *table) error {
	log.Print(steady.name)
	f, err := newFeed(ctx, defaultPartitions)
	if err != nil {
		return err
	}
	defer f.close()
	flagged := *b
	flagged.RunFlags = slices.Concat(b.RunFlags, steady.flags)
	return flagged.withTrial(ctx, steady.contender, f, func(t *trial) error {
		c, err := t.flowFor(ctx, kind, steady.rate)
		column, segments := steady.name, steady.rate*int(steadyPeriod.Seconds())
		results.add(coresRow, column, 100*c.cpu().Seconds()/c.elapsed.Seconds())
		if err != nil || segments == 0 {
			return err
		}
		results.addCost(column, c, segments)
		if err := errors.Join(t.awaitAll(ctx), t.checkCounts(ctx)); err != nil || steady.contender != "skyhouse" {
			return err
		}
		delays, err := t.delaysSince(ctx, t.started)
		if err != nil {
			return err
		}
		results.addAll(column, delays)
		return t.breakDown(ctx, details, column, segments)
	})
}

// flowFor sends traffic at a rate, and returns what steadyPeriod of it costs after the warm-up.
func (t *trial) flowFor(ctx context.Context, kind string, rate int) (c cost, err error) {
	var sender errgroup.Group
	sender.Go(func() error { return t.feed.flow(ctx, kind, rate, warmUp+steadyPeriod) })
	time.Sleep(warmUp)
	var warmErr error
	t.before, warmErr = costOf(t.process.PID(), t.server.PID())
	t.started = time.Now()
	select {
	case <-time.After(steadyPeriod):
	case <-ctx.Done():
	}
	c, err = t.spent()
	return c, errors.Join(warmErr, err, sender.Wait(), ctx.Err())
}

const coresRow = "Share of a core, %"

// delaysSince counts a segment as queryable when the ledger calls its batch done, which is after every table has it.
func (t *trial) delaysSince(ctx context.Context, since time.Time) (map[string]float64, error) {
	return t.numbers(ctx, fmt.Sprintf(`
		SELECT name, ms FROM (
			SELECT quantilesExact(0.5, 0.99, 1)(dateDiff('millisecond', kafka_time, changed_at)) AS delays
			FROM ods_trace_segment AS record JOIN loader_batches AS batch ON toString(record.batch_id) = batch.batch_id
			WHERE kafka_time >= fromUnixTimestamp64Milli(%d)
		)
		ARRAY JOIN ['Delay, p50, ms', 'Delay, p99, ms', 'Delay, worst, ms'] AS name, delays AS ms`, since.UnixMilli()))
}
