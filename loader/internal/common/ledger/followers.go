package ledger

import (
	"context"
	"fmt"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// These queries are for tools that work behind the loaders. Their times are load times in epoch milliseconds.

// Pending returns an unfinished batch that was formed by the given time, or "", and how many such wait to begin.
func Pending(ctx context.Context, conn driver.Conn, through int64) (unfinished string, waiting uint64, err error) {
	err = conn.QueryRow(OnReplica(ctx), `
		WITH fromUnixTimestamp64Milli(toInt64(?)) AS through
		SELECT ifNull((SELECT max(batch_id) FROM unfinished_batches WHERE loaded_at <= through), ''), count()
		FROM loader_batches
		WHERE loaded_at <= through AND loaded_at > now64(3) - INTERVAL 1 MINUTE AND outcome = 'not begun'`, through).Scan(&unfinished, &waiting)
	if err != nil {
		return "", 0, fmt.Errorf("read the ledger: %w", err)
	}
	return unfinished, waiting, nil
}

// CountEnded counts, in one reading, the batches formed by each of two times that have ended since a third.
func CountEnded(ctx context.Context, conn driver.Conn, since, earlier, later int64) (byEarlier, byLater uint64, err error) {
	err = conn.QueryRow(OnReplica(ctx), `
		SELECT countIf(ms <= ?), countIf(ms <= ?)
		FROM
		(
			SELECT DISTINCT toUnixTimestamp64Milli(loaded_at) AS ms, batch_id
			FROM loader_attempts
			WHERE recorded_at >= fromUnixTimestamp64Milli(toInt64(?)) AND state IN ('done', 'abandoned')
		)`, earlier, later, since).Scan(&byEarlier, &byLater)
	if err != nil {
		return 0, 0, fmt.Errorf("read the ledger: %w", err)
	}
	return byEarlier, byLater, nil
}
