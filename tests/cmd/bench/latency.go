package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"skyhouse/tests/traffic"
)

const (
	// warmUp lets the loader start and join its group. The delays of the minute after it count.
	warmUp       = 5 * time.Second
	steadyPeriod = warmUp + time.Minute
)

// A flow is steady traffic, in segments a second, and who loads it.
type flow struct {
	contender string
	rate      int
	flags     []string
}

func (f flow) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s at %d/s %s", f.contender, f.rate, strings.Join(f.flags, " ")))
}

// latency sends steady traffic. The first two flows are repeated, in turn.
func (b *bench) latency(ctx context.Context) error {
	results, details := newTable("Steady traffic, %d runs", b.Runs), newTable("Skyhouse by view and table")
	flows := append(slices.Repeat([]flow{{"skyhouse", 2000, nil}, {"collector", 2000, nil}}, b.Runs),
		flow{"skyhouse", 2000, []string{"--batch-wait", "500ms"}}, flow{"skyhouse", 100, nil}, flow{"skyhouse", 0, nil})
	for _, steady := range flows {
		if slices.Contains(b.Contenders, steady.contender) {
			if err := b.followSteadyTraffic(ctx, steady, results, details); err != nil {
				return err
			}
		}
	}
	results.print()
	details.print()
	return nil
}

func (b *bench) followSteadyTraffic(ctx context.Context, steady flow, results, details *table) error {
	log.Print(steady)
	f, err := newFeed(ctx, defaultPartitions)
	if err != nil {
		return err
	}
	defer f.close()
	flagged := *b
	flagged.RunFlags = slices.Concat(b.RunFlags, steady.flags)
	return flagged.withTrial(ctx, steady.contender, f, func(t *trial) error {
		start, column := time.Now(), steady.String()
		if steady.rate == 0 {
			time.Sleep(steadyPeriod)
			c, err := t.finish(ctx, newTable(""), column)
			results.add(coresRow, column, 100*c.cpu().Seconds()/t.measured.Sub(t.started).Seconds())
			return err
		}
		err := f.send(ctx, func(yield func(*traffic.Segment) bool) {
			for segment := range traffic.Generate(traffic.Options{Count: steady.rate * int(steadyPeriod.Seconds()), From: start, Period: steadyPeriod}) {
				time.Sleep(time.Until(start.Add(time.Duration(f.segments) * time.Second / time.Duration(steady.rate))))
				if !yield(segment) {
					return
				}
			}
		})
		if err != nil {
			return err
		}
		c, err := t.finish(ctx, results, column)
		results.add(coresRow, column, 100*c.cpu().Seconds()/steadyPeriod.Seconds())
		if err != nil || steady.contender != "skyhouse" {
			return err
		}
		delays, err := t.delaysSince(ctx, start.Add(warmUp))
		if err != nil {
			return err
		}
		results.addAll(column, delays)
		return t.breakDown(ctx, details, column)
	})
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
