package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"skyhouse/loader/internal/ingest/deliver"
)

// readBounds returns the offsets to load before exiting, or nil to load for ever.
func (s *session) readBounds(ctx context.Context) (map[deliver.Partition]deliver.Span, error) {
	if !s.config.Bounded() {
		return nil, nil
	}
	bounds, err := s.readExtents(ctx)
	if err != nil || !s.config.fills() {
		return bounds, err
	}
	err = errors.Join(
		s.narrow(ctx, bounds, s.config.From, func(span *deliver.Span, offset int64) { span.First = min(offset, span.End) }),
		s.narrow(ctx, bounds, s.config.To, func(span *deliver.Span, offset int64) { span.End = min(offset, span.End) }),
	)
	if err != nil {
		return nil, err
	}
	return bounds, s.stopAtLiveGroup(ctx, bounds)
}

// narrow applies the first offset at or after a time to each partition's bounds.
func (s *session) narrow(ctx context.Context, bounds map[deliver.Partition]deliver.Span, at time.Time, apply func(*deliver.Span, int64)) error {
	if at.IsZero() {
		return nil
	}
	offsets, err := s.admin.ListOffsetsAfterMilli(ctx, max(at.UnixMilli(), 0), s.config.allTopics()...)
	if err = errors.Join(err, offsets.Error()); err != nil {
		return fmt.Errorf("find the offsets of %s: %w", at.Format(time.RFC3339), err)
	}
	for partition, span := range bounds {
		if listed, found := offsets.Lookup(partition.Topic, partition.Number); found {
			apply(&span, listed.Offset)
			bounds[partition] = span
		}
	}
	return nil
}

// stopAtLiveGroup keeps a fill behind a running group, since both would load what lies ahead of it.
func (s *session) stopAtLiveGroup(ctx context.Context, bounds map[deliver.Partition]deliver.Span) error {
	groups, err := s.admin.DescribeGroups(ctx, s.config.Group)
	if err == nil {
		err = groups.Error()
	}
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return fmt.Errorf("describe group %s: %w", s.config.Group, err)
	}
	if len(groups[s.config.Group].Members) == 0 {
		return nil
	}
	committed, err := s.readCommits(ctx, s.config.Group)
	if err != nil {
		return err
	}
	subscribed := groups[s.config.Group].JoinTopics()
	for _, topic := range subscribed {
		for partition, span := range bounds {
			if live, _ := committed.Lookup(topic, partition.Number); partition.Topic == topic && live.At < span.End {
				span.End = max(live.At, span.First)
				bounds[partition] = span
				slog.Info("leaving the rest to the running group", "topic", topic, "partition", partition.Number, "from_offset", span.End)
			}
		}
	}
	return nil
}

// clearFillGroup removes the offsets of an earlier fill. Kafka refuses while one is running.
func (l *loader) clearFillGroup(ctx context.Context) error {
	_, err := l.admin.DeleteGroup(ctx, l.group)
	switch {
	case errors.Is(err, kerr.NonEmptyGroup):
		return fmt.Errorf("another load with --from or --to is running as group %s: let it end (a killed one takes --session-timeout to leave)", l.group)
	case err != nil && !errors.Is(err, kerr.GroupIDNotFound):
		return fmt.Errorf("delete group %s: %w", l.group, err)
	}
	return nil
}
