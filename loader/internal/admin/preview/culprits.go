package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
)

// BreaksAView is the reason of a record on which a built-in view or table fails.
const BreaksAView = "breaks_a_view"

const (
	// mostCulprits bounds the records that one batch may lose. With more, the fault is the schema's.
	mostCulprits = 20
	// witnesses is how many records that did load are tried beside a culprit.
	witnesses = 200
	// trials is how often a culprit must fail, and the witnesses pass, in turn.
	trials = 3
)

// A Culprit is a record on which an insert fails.
type Culprit struct {
	ledger.Position
	Error string
}

// Culprits finds, in a copy of the live schema, the records of a landed batch that make it fail.
// It finds none if the failure could have another cause, such as a busy server or a view that fails on every record.
func Culprits(ctx context.Context, node *nodes.Node, landing string, batch ledger.Key, without []string) ([]Culprit, error) {
	r := &rehearsal{after: &stage{Request: Request{Node: node, Landing: landing}, without: without}}
	defer r.after.close(ctx)
	if err := r.after.open(ctx); err != nil {
		return nil, err
	}
	live, own := database.Identifier(node.Database), fmt.Sprintf("loaded_at = fromUnixTimestamp64Milli(toInt64(%d)) AND batch_id = %s", batch.LoadedAt.UnixMilli(), database.Literal(batch.ID))
	// The witnesses come last. They are from before any batch that may be failing too.
	err := r.takeSample(ctx, fmt.Sprintf(`
		SELECT * FROM (
			SELECT * FROM %[1]s.%[2]s WHERE %[3]s
			UNION ALL
			SELECT * FROM (
				SELECT * FROM %[1]s.%[2]s
				WHERE loaded_at < fromUnixTimestamp64Milli(toInt64(%[5]d)) AND batch_id NOT IN (SELECT batch_id FROM %[6]s.unfinished_batches)
				  AND (batch_id, kafka_partition, kafka_offset) NOT IN (SELECT batch_id, kafka_partition, kafka_offset FROM %[1]s.ods_rejected)
				ORDER BY loaded_at DESC LIMIT %[4]d
			)
		)
		ORDER BY %[3]s DESC, kafka_partition, kafka_offset`, live, landing, own, witnesses, batch.LoadedAt.UnixMilli(), database.Identifier(node.Front)))
	var end uint64
	if err == nil {
		err = r.after.copy.Conn.QueryRow(ctx, "SELECT count() FROM landed_sample WHERE "+own).Scan(&end)
	}
	if err != nil {
		return nil, err
	}
	var culprits []Culprit
	for first := uint64(0); first < end; first++ {
		thrown := r.feed(ctx, r.after, first, end)
		if thrown == nil {
			break
		}
		if len(culprits) == mostCulprits || !couldBeContent(thrown) || r.retry(ctx, end, r.records) != nil {
			return nil, nil
		}
		if first, err = r.narrow(ctx, first, end); err != nil {
			return nil, err
		}
		for range trials {
			if thrown = r.retry(ctx, first, first+1); !couldBeContent(thrown) || r.retry(ctx, end, r.records) != nil {
				return nil, nil
			}
		}
		culprit := Culprit{Error: thrown.Error()}
		err = r.after.copy.Conn.QueryRow(ctx, fmt.Sprint("SELECT toString(stream_id), kafka_partition, kafka_offset FROM landed_sample WHERE _number = ", first)).
			Scan(&culprit.Stream, &culprit.Partition, &culprit.Offset)
		if culprits = append(culprits, culprit); cmp.Or(err, r.after.empty(ctx)) != nil {
			return nil, err
		}
	}
	// In a database without witnesses, most of the batch must pass instead.
	if r.records == end && uint64(2*len(culprits)) >= end {
		return nil, nil
	}
	return culprits, nil
}

func couldBeContent(thrown error) bool {
	return database.IsAboutRows(thrown) || database.Code(thrown) == database.MemoryLimitExceeded
}

// retry feeds records to an emptied copy, in which none is the duplicate of an earlier try.
func (r *rehearsal) retry(ctx context.Context, first, end uint64) error {
	if err := r.after.empty(ctx); err != nil {
		return errors.New(err.Error()) // It says nothing of the records.
	}
	return r.feed(ctx, r.after, first, end)
}
