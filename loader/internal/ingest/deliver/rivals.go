package deliver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"skyhouse/loader/internal/common/backoff"
)

// ErrOvertaken says that another batch holds some of the same records, so the ledger must be read anew.
// The group keeps its own members apart. This is for a second group, a fill, or a file loaded twice at once.
var ErrOvertaken = errors.New("another loader has taken some of the same records")

// rowsSurelyKept is how long no rows mean no insert. The landing tables keep 3 days, and users shorten that.
const rowsSurelyKept = 24 * time.Hour

// A lookout remembers what a writer has read of the ledger, so that it seeks rivals only in newer rows.
type lookout struct {
	since time.Time
	// next is the first offset that the writer may still load in each partition.
	next map[Partition]int64
}

// A batchKey names a batch in the ledger.
type batchKey struct {
	LoadedAt time.Time `ch:"loaded_at"`
	ID       string    `ch:"batch_id"`
}

func (p Plan) key() batchKey { return batchKey{p.LoadedAt, p.ID()} }

// horizon is a time before which every row of the ledger is visible.
func (w *Writer) horizon() time.Time { return w.Now().Add(-ledgerTimeout) }

func (l *lookout) pass(plan Plan) {
	for _, r := range plan.Ranges {
		if _, watched := l.next[r.Partition]; watched {
			l.next[r.Partition] = r.End
		}
	}
}

// yieldToRivals fails if another batch overlaps this one. Both open an attempt before they look, so one always sees the other.
func (w *Writer) yieldToRivals(ctx context.Context, plan Plan, begun bool) error {
	rivals, err := w.overlapping(ctx, plan)
	if err != nil {
		return err
	}
	for _, rival := range rivals {
		switch g, err := w.readGate(ctx, rival, 0); {
		case err != nil:
			return err
		case !g.done && (g.abandoned || !g.begun):
		case !begun:
			return backoff.Permanent(ErrOvertaken)
		case g.done: // So our earlier attempt died before it came this far.
			return w.giveWay(ctx, plan)
		default:
			if err := w.settle(ctx, plan, rival); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) giveWay(ctx context.Context, plan Plan) error {
	if err := w.End(ctx, plan, Abandoned); err != nil {
		return err
	}
	return backoff.Permanent(ErrOvertaken)
}

// settle decides between two overlapping batches that both look begun, and returns nil if ours may go on.
// At most one has inserted: the loader of the other died before it could yield. Only the tables know which.
func (w *Writer) settle(ctx context.Context, plan Plan, rival batchKey) error {
	// Asked first, so that an insert which ends meanwhile shows in the counts.
	inFlight, err := w.mayBeInserting(ctx, rival)
	if err != nil {
		return err
	}
	if landed, err := w.countLanded(ctx, plan.key()); err != nil || landed > 0 {
		return err
	}
	switch landed, err := w.countLanded(ctx, rival); {
	case err != nil:
		return err
	case landed > 0:
		return w.giveWay(ctx, plan)
	case inFlight:
		return fmt.Errorf("unfinished batches %s and %s overlap: waiting until the second cannot be inserting", plan.ID(), rival.ID)
	case w.Now().Sub(rival.LoadedAt) > rowsSurelyKept:
		return backoff.Permanent(plan.Stuck("it overlaps batch " + rival.ID + ", whose rows may have expired (abandon that one too)"))
	}
	// Our open attempt now makes the rival wait, until it sees our rows.
	return nil
}

// mayBeInserting allows for an insert that met its deadline and runs for as long again, and for a shard that goes on after a failure.
func (w *Writer) mayBeInserting(ctx context.Context, batch batchKey) (inFlight bool, err error) {
	ctx, cancel := ledgerContext(ctx)
	defer cancel()
	err = w.conn.QueryRow(ctx, `
		SELECT count() > 0
		FROM
		(
			SELECT argMax(toUnixTimestamp64Milli(not_after) * 2 - toUnixTimestamp64Milli(started_at), recorded_at) AS ends_by
			FROM loader_attempts
			WHERE loaded_at = fromUnixTimestamp64Milli(toInt64(?)) AND batch_id = ?
			GROUP BY attempt_id
			HAVING argMax(state, recorded_at) IN ('open', 'failed') AND ends_by > toUnixTimestamp64Milli(now64(3))
		)`, batch.LoadedAt.UnixMilli(), batch.ID).Scan(&inFlight)
	return inFlight, err
}

// EndIfOvertaken reports whether a finished batch holds some of the plan's records, and if so gives the plan up.
// It inserted nothing, since its loader has yet to yield or died before it could, and it can never be replayed.
func (w *Writer) EndIfOvertaken(ctx context.Context, plan Plan) (overtaken bool, err error) {
	spans := map[Partition]Span{}
	for _, r := range plan.Ranges {
		spans[r.Partition] = r.Span
	}
	_, places := placesOf(spans)
	reading, cancel := ledgerContext(ctx)
	defer cancel()
	err = w.conn.QueryRow(reading, withPlaces+`
		SELECT count() > 0
		FROM loader_attempts
		ARRAY JOIN ranges AS r
		WHERE state = 'done' AND landing_table = ? AND place > 0 AND r.end_offset > firsts[place] AND r.first_offset < ends[place]`,
		append(places, w.table)...).Scan(&overtaken)
	if err != nil || !overtaken {
		return false, err
	}
	// The finished batch may be this very one.
	if ended, begun, err := w.Progress(ctx, plan); ended || !begun || err != nil {
		return true, err
	}
	return true, w.End(ctx, plan, Abandoned)
}

// overlapping returns the other batches, in any state, that share an offset with the plan.
func (w *Writer) overlapping(ctx context.Context, plan Plan) ([]batchKey, error) {
	since, horizon, allWatched := w.lookout.since, w.horizon(), true
	spans := map[Partition]Span{}
	for partition, next := range w.lookout.next {
		spans[partition] = Span{First: next}
	}
	for _, r := range plan.Ranges {
		if _, watched := spans[r.Partition]; !watched {
			since, allWatched = time.Time{}, false
		}
		spans[r.Partition] = r.Span
	}
	var ahead []struct {
		batchKey
		RecordedAt time.Time `ch:"first_recorded_at"`
		Overlaps   bool      `ch:"overlaps"`
	}
	ctx, cancel := ledgerContext(ctx)
	defer cancel()
	_, places := placesOf(spans)
	err := w.conn.Select(ctx, &ahead, withPlaces+`
		SELECT loaded_at, batch_id, min(recorded_at) AS first_recorded_at, toBool(max(r.first_offset < ends[place])) AS overlaps
		FROM loader_attempts
		ARRAY JOIN ranges AS r
		WHERE recorded_at >= fromUnixTimestamp64Milli(toInt64(?)) AND landing_table = ? AND place > 0 AND r.end_offset > firsts[place]
		GROUP BY loaded_at, batch_id`, slices.Concat(places, []any{max(since.UnixMilli(), 0), w.table})...)
	if err != nil {
		return nil, err
	}
	var rivals []batchKey
	own := plan.key()
	for _, other := range ahead {
		// A batch further ahead must stay in sight until we reach it.
		if other.RecordedAt.Before(horizon) {
			horizon = other.RecordedAt
		}
		if other.Overlaps && (other.ID != own.ID || !other.LoadedAt.Equal(own.LoadedAt)) {
			rivals = append(rivals, other.batchKey)
		}
	}
	if allWatched {
		w.lookout.since = horizon
	}
	return rivals, nil
}
