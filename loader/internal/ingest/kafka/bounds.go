package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"skyhouse/loader/internal/common/ledger"

	"github.com/twmb/franz-go/pkg/kerr"
)

// readBounds returns the offsets to load before exiting, or nil to load for ever.
func (s *session) readBounds(ctx context.Context) (map[ledger.Partition]ledger.Offsets, error) {
	if !s.config.Bounded() {
		return nil, nil
	}
	bounds, err := s.readExtents(ctx)
	if err != nil || !s.config.fills() {
		return bounds, err
	}
	err = errors.Join(
		s.narrow(ctx, bounds, s.config.From, func(extent *ledger.Offsets, offset int64) { extent.First = min(offset, extent.End) }),
		s.narrow(ctx, bounds, s.config.To, func(extent *ledger.Offsets, offset int64) { extent.End = min(offset, extent.End) }),
	)
	if err != nil {
		return nil, err
	}
	return bounds, s.stopAtLiveGroup(ctx, bounds)
}

// narrow applies the first offset at or after a time to each partition's bounds.
func (s *session) narrow(ctx context.Context, bounds map[ledger.Partition]ledger.Offsets, at time.Time, apply func(*ledger.Offsets, int64)) error {
	if at.IsZero() {
		return nil
	}
	offsets, err := s.admin.ListOffsetsAfterMilli(ctx, max(at.UnixMilli(), 0), s.config.allTopics()...)
	if err = errors.Join(err, offsets.Error()); err != nil {
		return fmt.Errorf("find the offsets of %s: %w", at.Format(time.RFC3339), err)
	}
	for partition, extent := range bounds {
		if listed, found := offsets.Lookup(partition.Topic, partition.Number); found {
			apply(&extent, listed.Offset)
			bounds[partition] = extent
		}
	}
	return nil
}

// stopAtLiveGroup keeps a fill behind a running group, since both would load what lies ahead of it.
func (s *session) stopAtLiveGroup(ctx context.Context, bounds map[ledger.Partition]ledger.Offsets) error {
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
		for partition, extent := range bounds {
			if live, _ := committed.Lookup(topic, partition.Number); partition.Topic == topic && live.At < extent.End {
				extent.End = max(live.At, extent.First)
				bounds[partition] = extent
				slog.Info("leaving the rest to the running group", "topic", topic, "partition", partition.Number, "from_offset", extent.End)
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
