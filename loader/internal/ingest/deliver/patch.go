package deliver

import (
	"context"
	"fmt"

	"skyhouse/loader/internal/common/backoff"
)

// landedPositions returns the records that an attempt must leave out, because the tables no longer
// know the batch's token. A landing table takes its rows before any table behind it.
func (w *Writer) landedPositions(ctx context.Context, plan Plan) (map[position]bool, error) {
	reading, cancel := ledgerContext(ctx)
	defer cancel()
	const ofBatch = "loaded_at = fromUnixTimestamp64Milli(toInt64(?)) AND batch_id = ?"
	var running bool
	err := w.conn.QueryRow(reading, `
		SELECT count() > 0 FROM (
			SELECT 1 FROM loader_attempts WHERE `+ofBatch+` GROUP BY attempt_id
			HAVING argMax(state = 'open' AND token_scheme != ? AND not_after > now64(3), recorded_at)
		)`, plan.LoadedAt.UnixMilli(), plan.ID(), w.servers.tokenScheme).Scan(&running)
	if err != nil {
		return nil, err
	} else if running {
		return nil, fmt.Errorf("waiting until no earlier attempt at batch %s can be inserting", plan.ID())
	}
	count, err := w.countLanded(ctx, plan.key())
	if err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, w.giveWay(ctx, plan)
	}
	var positions []position
	err = w.conn.Select(reading, &positions, "SELECT p.stream_id AS stream_id, p.partition AS partition, p.offset AS offset FROM landed_counts ARRAY JOIN positions AS p WHERE "+ofBatch,
		plan.LoadedAt.UnixMilli(), plan.ID())
	if err == nil && uint64(len(positions)) < count {
		return nil, backoff.Permanent(plan.Stuck("the tables have forgotten its token, and its rows have left the landing table"))
	}
	landed := map[position]bool{}
	for _, p := range positions {
		landed[p] = true
	}
	return landed, err
}
