package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skyhouse/loader/internal/common/lists"
)

// ErrForgotten says that all that a loader has learnt from the ledger may be void.
var ErrForgotten = errors.New("the ledger has lost batches that it had, as after a restore")

// A Landmark is a row of the ledger. While it is there, so is all that was written before it.
type Landmark struct {
	Key
	Attempt uint64
}

// Newest returns the landmark of the batch that was finished last, which is zero in an empty ledger.
// It fails while loading is paused, since a restore may then be filling the ledger. It may be called while the ledger is in use.
func (l *Ledger) Newest(ctx context.Context) (newest Landmark, err error) {
	var paused bool
	var reason string
	if err = l.queryRow(ctx, "SELECT paused, hold_reason FROM loader_gate").Scan(&paused, &reason); err != nil {
		return newest, err
	} else if paused {
		return newest, fmt.Errorf("loading is held: %s", reason)
	}
	err = l.queryRow(ctx, `
		SELECT newest.1, newest.2, newest.3
		FROM (SELECT argMax((loaded_at, batch_id, attempt_id), recorded_at) AS newest FROM loader_attempts WHERE state = 'done')`,
	).Scan(&newest.LoadedAt, &newest.ID, &newest.Attempt)
	return newest, err
}

// Expect replaces the landmarks that Confirm looks for.
func (l *Ledger) Expect(landmark Landmark) {
	if l.landmarks = nil; landmark.ID != "" {
		l.landmarks = []Landmark{landmark}
	}
}

// passLandmark keeps the one before too, since the new row may have gone into a database that was restored a moment ago.
func (l *Ledger) passLandmark(done Landmark) {
	l.landmarks = append(l.landmarks[max(len(l.landmarks)-1, 0):], done)
}

// Confirm returns ErrForgotten if the ledger lacks the last batches that it was seen to have.
func (l *Ledger) Confirm(ctx context.Context) error {
	if len(l.landmarks) == 0 {
		return nil
	}
	condition, arguments := anyOf(l.landmarks)
	var found []uint64
	err := l.queryRow(ctx, "SELECT groupUniqArray(attempt_id) FROM loader_attempts WHERE "+condition, arguments...).Scan(&found)
	if err == nil && slices.ContainsFunc(l.landmarks, func(landmark Landmark) bool { return !slices.Contains(found, landmark.Attempt) }) {
		return ErrForgotten
	}
	return err
}

// anyOf returns the condition that a row is one of the landmarks.
func anyOf(landmarks []Landmark) (condition string, arguments []any) {
	conditions := slices.Repeat([]string{ofBatch + " AND attempt_id = ?"}, len(landmarks))
	return strings.Join(conditions, " OR "), lists.FlatMap(landmarks, func(landmark Landmark) []any { return landmark.arguments(landmark.Attempt) })
}
