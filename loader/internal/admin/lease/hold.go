package lease

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/common/database"
)

// Need says how still the loaders must be.
type Need int

const (
	// NoInsertRunning is enough to change a view. It must be, or nobody could
	// mend a view that throws and so keeps its batch unfinished.
	NoInsertRunning Need = iota + 1
	// NoBatchUnfinished is for swapping data, after which a replay would count twice.
	NoBatchUnfinished
)

// ErrUnfinished is returned by Hold when NoBatchUnfinished cannot be had.
var ErrUnfinished = errors.New("a batch is unfinished (see the view unfinished_batches): let a loader finish it, then try again")

const (
	briefDrain = 3 * time.Second
	fullDrain  = 20 * time.Second
	// longestInsert outlasts the deadline that a loader gives an attempt.
	longestInsert = 10 * time.Minute
)

// Hold stops the loaders until the lease is released.
func Hold(ctx context.Context, on []*nodes.Node, reason string, need Need) (*Lease, error) {
	l := newLease(ctx, on, reason)
	if err := l.hold(need); err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}

func (l *Lease) hold(need Need) error {
	began := time.Now()
	if err := l.write(KindDrain, lifetime); err != nil {
		return err
	}
	l.keep(began)
	patience := briefDrain
	if need == NoBatchUnfinished {
		patience = fullDrain
	}
	if _, err := l.waitUntilEmpty("unfinished_batches", patience); err != nil {
		return err
	}
	if err := l.write(KindPause, lifetime); err != nil {
		return err
	}
	if still, err := l.waitUntilEmpty("running_attempts", longestInsert); err != nil {
		return err
	} else if !still {
		return fmt.Errorf("an insert is still running after %s: see the view running_attempts", longestInsert)
	}
	if need != NoBatchUnfinished {
		return nil
	}
	// A loader that has just met the lease shows here until it has withdrawn its attempt.
	finished, err := l.waitUntilEmpty("unfinished_batches", briefDrain)
	if err == nil && !finished {
		return ErrUnfinished
	}
	return err
}

// waitUntilEmpty reports whether the view was seen empty on every node in time.
// Each is asked for its own part of the ledger, since a replica may lag behind the one that loaders write to.
func (l *Lease) waitUntilEmpty(view string, patience time.Duration) (bool, error) {
	deadline := time.Now().Add(patience)
	notice := time.AfterFunc(briefDrain+time.Second, func() { slog.Info("waiting for loaders", "until_empty", view) })
	defer notice.Stop()
	for _, node := range l.nodes {
		for pause := pollInterval; ; pause = min(2*pause, 10*pollInterval) {
			var rows uint64
			err := node.Conn.QueryRow(l.ctx, "SELECT count() FROM "+view).Scan(&rows)
			// No loader has run on a node whose schema is not complete yet.
			if err == nil && rows == 0 || database.Code(err) == database.UnknownTable {
				break
			}
			if err != nil {
				return false, fmt.Errorf("read %s on %s: %w", view, node.Address, err)
			}
			if time.Now().After(deadline) {
				return false, nil
			}
			if err := sleep(l.ctx, pause); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}
