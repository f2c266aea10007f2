// Package backoff repeats a step until it works: the loader's answer to any outage.
package backoff

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"skyhouse/loader/internal/common/metrics"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

type permanent struct{ error }

// Permanent marks an error that trying again cannot mend.
func Permanent(err error) error { return permanent{err} }

// Forever calls try until it succeeds, fails with a Permanent error, or ctx ends.
// The loader is not ready meanwhile.
func Forever(ctx context.Context, step string, try func() error) error {
	since := time.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := try()
		if err == nil {
			return nil
		}
		if final, ok := errors.AsType[permanent](err); ok {
			return final.error
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if pause == firstPause {
			defer metrics.NotReady("retrying: " + step)()
		}
		metrics.Retries.WithLabelValues(step).Inc()
		slog.Warn("step failed, retrying", "step", step, "since", since.Format(time.RFC3339), "pause", pause, "err", err)
		// Jitter keeps loaders from coming back all at once.
		if err := Sleep(ctx, pause/2+rand.N(pause/2)); err != nil {
			return err
		}
	}
}

// Value is Forever for a step with a result.
func Value[T any](ctx context.Context, step string, try func() (T, error)) (result T, err error) {
	err = Forever(ctx, step, func() (err error) {
		result, err = try()
		return err
	})
	return result, err
}

// Sleep waits for the duration, or fails when ctx ends.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Lingering returns a context that ends some time after ctx, for a step that is better finished than cut.
func Lingering(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return lingering, func() { stop(); cancel() }
}
