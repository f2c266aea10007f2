package preview

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
)

const (
	// witnesses is how many records that did load are tried beside a culprit.
	witnesses = 200
	// trials is how often a record must run out of memory alone, with the witnesses passing in between.
	trials = 3
	// searchTime ends a search well within the lifetime of its copy. The next one goes on from there.
	searchTime = lifetime / 5
)

// ErrEveryRecord says that the fault is the schema's or the server's, so no record is to blame.
var ErrEveryRecord = errors.New("good records fail too")

// A Culprit is a record on which an insert fails.
type Culprit struct {
	ledger.Position
	Error string
}

// A Diagnosis is what a copy of the schema made of a landed batch.
type Diagnosis struct {
	Culprits []Culprit
	// NeedsPieces says that some records fail together although each half of them loads.
	NeedsPieces bool
	// IsPartial says that time ran out before all records were tried.
	IsPartial bool
}

// A Case is a batch that keeps failing.
type Case struct {
	Node    *nodes.Node
	Landing string
	Batch   ledger.Key
	// Without names the materialized views to leave out.
	Without []string
	// Unlanded, if set, inserts the records of a batch that the landing table does not have.
	Unlanded *database.Insert
}

// An inquest tries records in a copy of the live schema.
type inquest struct {
	rehearsal
	Diagnosis
	// end is the number of the batch's own records in the sample. The witnesses follow them.
	end      uint64
	deadline time.Time
	suspects map[uint64]error
}

// open samples the records of the batch that are not set aside yet, and the witnesses.
func (q *inquest) open(ctx context.Context, c Case) error {
	if c.Unlanded != nil {
		q.after.entry = ledger.Inbox(c.Landing)
	}
	if err := q.after.open(ctx); database.IsAboutRows(err) { // A view cannot even be made, as when its dictionary is missing.
		return fmt.Errorf("%w: %w", ErrEveryRecord, err)
	} else if err != nil {
		return err
	}
	live := database.Identifier(c.Node.Database)
	formed := fmt.Sprintf("fromUnixTimestamp64Milli(toInt64(%d))", c.Batch.LoadedAt.UnixMilli())
	own := fmt.Sprintf("loaded_at = %s AND batch_id = %s", formed, database.Literal(c.Batch.ID))
	// Similar records land side by side, and fail alike, so that order shortens the search.
	batch := fmt.Sprintf("SELECT *, _part_offset AS _place FROM %s.%s WHERE %s AND %s", live, c.Landing, own, notSetAside(c.Node))
	if c.Unlanded != nil {
		if err := q.after.receive(ctx, "unlanded", c.Landing, *c.Unlanded); err != nil {
			return err
		}
		batch = "SELECT *, 0 AS _place FROM unlanded"
	}
	// The witnesses are from before any batch that may be failing too.
	err := q.takeSample(ctx, fmt.Sprintf(`
		SELECT * EXCEPT _place FROM (
			%[3]s
			UNION ALL
			SELECT *, 0xFFFFFFFF FROM (
				SELECT * FROM %[1]s.%[2]s
				WHERE loaded_at < %[5]s AND batch_id NOT IN (SELECT batch_id FROM %[6]s.unfinished_batches)
				  AND (batch_id, kafka_partition, kafka_offset) NOT IN (SELECT batch_id, kafka_partition, kafka_offset FROM %[1]s.ods_rejected)
				ORDER BY loaded_at DESC LIMIT %[4]d
			)
		)
		ORDER BY _place`, live, c.Landing, batch, witnesses, formed, database.Identifier(c.Node.Front)))
	if err == nil {
		err = q.after.copy.Conn.QueryRow(ctx, "SELECT count() FROM landed_sample WHERE "+own).Scan(&q.end)
	}
	if err != nil || q.records > q.end {
		return err
	}
	q.records++
	return q.after.exec(ctx, fmt.Sprintf(`
		INSERT INTO landed_sample (stream_id, kafka_time, loaded_at, not_after, payload, _number)
		SELECT 'specimen', now64(3), now64(3), now64(3) + INTERVAL 1 DAY, payload, %d FROM %s.specimen_records WHERE landing_table = %s`,
		q.end, live, database.Literal(c.Landing)))
}

func (q *inquest) callWitnesses(ctx context.Context) error {
	thrown, err := q.try(ctx, q.end, q.records)
	if thrown != nil {
		return fmt.Errorf("%w: %w", ErrEveryRecord, thrown)
	}
	return err
}

// Diagnose halves whatever fails until single records are left. Those are culprits if they fail again after the witnesses have passed.
func Diagnose(ctx context.Context, c Case) (d Diagnosis, err error) {
	q := &inquest{
		rehearsal: rehearsal{after: &stage{Request: Request{Node: c.Node, Landing: c.Landing}, without: c.Without}},
		deadline:  time.Now().Add(searchTime), suspects: map[uint64]error{},
	}
	defer q.after.close(ctx)
	if err := q.open(ctx, c); err != nil || q.end == 0 {
		return d, err
	}
	if err := q.callWitnesses(ctx); err != nil {
		return d, err
	}
	if _, err := q.halve(ctx, 0, q.end); err != nil {
		return d, err
	}
	for trial := 2; trial <= trials && len(q.suspects) > 0; trial++ {
		if err := q.callWitnesses(ctx); err != nil {
			return d, err
		}
		for number, earlier := range q.suspects {
			if trial > 2 && database.IsAboutRows(earlier) {
				continue
			}
			if q.suspects[number], err = q.try(ctx, number, number+1); err != nil {
				return d, err
			} else if q.suspects[number] == nil {
				delete(q.suspects, number)
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(q.suspects)) {
		culprit := Culprit{Error: q.suspects[number].Error()}
		err = q.after.copy.Conn.QueryRow(ctx, fmt.Sprint("SELECT toString(stream_id), kafka_partition, kafka_offset FROM landed_sample WHERE _number = ", number)).
			Scan(&culprit.Stream, &culprit.Partition, &culprit.Offset)
		if err != nil {
			return d, err
		}
		q.Culprits = append(q.Culprits, culprit)
	}
	return q.Diagnosis, nil
}

// halve reports whether the records from first up to end fail.
func (q *inquest) halve(ctx context.Context, first, end uint64) (fails bool, err error) {
	if q.IsPartial = q.IsPartial || len(q.suspects) > 0 && time.Now().After(q.deadline); q.IsPartial {
		return true, nil
	}
	thrown, err := q.try(ctx, first, end)
	if thrown == nil {
		return false, err
	}
	if end-first == 1 {
		q.suspects[first] = thrown
		return true, nil
	}
	middle := (first + end) / 2
	firstFails, err := q.halve(ctx, first, middle)
	if err != nil {
		return true, err
	}
	secondFails, err := q.halve(ctx, middle, end)
	q.NeedsPieces = q.NeedsPieces || !firstFails && !secondFails
	return true, err
}

// try feeds records to an emptied copy, in which none is the duplicate of an earlier try.
// thrown is a failure that they may have caused, and err any other.
func (q *inquest) try(ctx context.Context, first, end uint64) (thrown, err error) {
	if err := q.after.empty(ctx); err != nil {
		return nil, fmt.Errorf("empty the scratch copy: %w", err)
	}
	if err = q.feed(ctx, q.after, first, end); database.IsAboutRows(err) || database.IsAboutSize(err) {
		return err, nil
	}
	return nil, err
}
