package main

import (
	"context"
	"log"
)

// masks loads one backlog under three sets of rules, in turn.
func (b *bench) masks(ctx context.Context) error {
	results := newTable("Masks: %d segments, %d runs", b.Segments, b.Runs)
	f, err := filledFeed(ctx, "java", b.Segments, defaultPartitions)
	if err != nil {
		return err
	}
	defer f.close()
	for range b.Runs {
		for _, rules := range []struct {
			name  string
			setup []string
		}{
			{"no masking", []string{"ALTER TABLE ods_trace_segment_mv MODIFY QUERY SELECT * FROM obs_dw.ods_trace_segment_inbox"}},
			{"shipped", nil},
			{"20 more, without hints", []string{`INSERT INTO setting_mask_rules (kind, pattern)
				SELECT if(number % 2, 'tag', 'text'), concat('(?i)customer', toString(number), '[-_.]\\w+') FROM numbers(20)`}},
		} {
			log.Print(rules.name)
			ruled := *b
			ruled.setup = rules.setup
			if err := ruled.measure(ctx, f, results, rules.name); err != nil {
				return err
			}
		}
	}
	results.print()
	return nil
}
