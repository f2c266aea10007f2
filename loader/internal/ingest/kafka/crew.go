package kafka

import (
	"context"
	"sync/atomic"
	"time"

	"skyhouse/loader/internal/common/backoff"
)

// helpLingers keeps helpers in the group through a lull, since each coming and going is a rebalance.
const helpLingers = time.Minute

// A crew is the workers of one landing table. Each insert has a fixed cost,
// so the first works alone until it falls behind, and the others only help.
type crew struct {
	size        int
	neededUntil atomic.Int64
}

// note takes how full a batch was, from 0 to 1, and whether records wait behind it.
func (c *crew) note(fill float64, isBehind bool) {
	// Helpers stay while one worker would be over half full, so that it does not call them straight back.
	if fill >= 1 && isBehind || c.needsHelp() && fill*float64(c.size) > 0.5 {
		c.neededUntil.Store(time.Now().Add(helpLingers).UnixMilli())
	}
}

func (c *crew) needsHelp() bool { return time.Now().UnixMilli() < c.neededUntil.Load() }

// help runs a helper whenever it is needed. work returns nil once it is not.
func (c *crew) help(ctx context.Context, work func() error) (err error) {
	for ; err == nil; err = backoff.Sleep(ctx, idlePoll) {
		if c.needsHelp() {
			if err := work(); err != nil {
				return err
			}
		}
	}
	return err
}
