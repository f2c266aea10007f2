package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/ledger"
)

// A restore also takes away the mask rules and erasures that are newer than its backup, and Kafka still has the values.
// So each commit says when the newest of them was made, and a database that lacks that one must not be loaded again unasked.

// neededProtection returns the time of the newest rule or erasure that the commits remember, if the database has lost records.
// Otherwise a rule that is gone was deleted on purpose. A fill has no past, and goes by the live group.
func (s *session) neededProtection(
	ctx context.Context, committed kadm.OffsetResponses, extents map[ledger.Partition]ledger.Offsets, starts map[ledger.Partition]start,
) (newest int64, err error) {
	if s.config.fills() {
		if committed, err = s.readCommits(ctx, s.config.Group); err == nil {
			starts, err = s.readStarts(ctx, committed, extents)
		}
	}
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(starts)), func(from start) bool { return from.reloads }) {
		return 0, err
	}
	committed.Each(func(c kadm.OffsetResponse) {
		if n, ours := readNote(c.Metadata); ours {
			newest = max(newest, n.ProtectedAt)
		}
	})
	return newest, nil
}

// awaitProtection returns once the database has the rule or erasure of that time, or an operator has said to go on without it.
func (w *worker) awaitProtection(ctx context.Context, at int64) error {
	return backoff.Forever(ctx, "masks", func() error {
		protection, err := w.Ledger.Protection(ctx)
		if err != nil || at == 0 || protection.Covers(at) {
			return err
		}
		err = fmt.Errorf("the database lacks a mask rule or an erasure from %s, as after a restore, so loading again would store those values in clear. "+
			"Insert the rules again, then run INSERT INTO acknowledged_gaps (gap_id, reason) VALUES ('masks:%d', 'REASON'). When loading has caught up, repeat the erasures",
			time.UnixMilli(at).UTC().Format(time.RFC3339), at)
		if w.config.Bounded() {
			return backoff.Permanent(err)
		}
		return err
	})
}
