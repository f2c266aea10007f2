package landing

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"

	"skyhouse/loader/internal/database"
)

// unlimited is larger than any block that a batch can give. The server lowers
// a larger value to this one, with a warning in its log for each view of each insert.
const unlimited = 1 << 32

// insertSettings pins all that exactly once rests on, whatever the user's profile says.
func insertSettings(token string, timeout time.Duration) clickhouse.Settings {
	return clickhouse.Settings{
		"insert_deduplication_token":                         token,
		"deduplicate_insert":                                 "enable",
		"deduplicate_blocks_in_dependent_materialized_views": 1,
		// Success must mean that every table on every shard has the rows.
		"async_insert":                     0,
		"distributed_foreground_insert":    1,
		"materialized_views_ignore_errors": 0,
		"skip_unavailable_shards":          0,
		// The number of a block is part of its token, so a replay that is cut differently would count twice.
		"max_insert_block_size":                              unlimited,
		"max_insert_block_size_bytes":                        0,
		"min_insert_block_size_rows":                         unlimited,
		"min_insert_block_size_bytes":                        unlimited,
		"min_insert_block_size_rows_for_materialized_views":  unlimited,
		"min_insert_block_size_bytes_for_materialized_views": unlimited,
		"max_insert_threads":                                 1,
		// SQL bounds the days of a batch. A limit here would refuse the same batch for ever.
		"max_partitions_per_insert_block": 0,
		"max_execution_time":              int(timeout.Seconds()),
	}
}

// insert sends the batch as one block.
func (w *Writer) insert(ctx context.Context, b *Batch, attempt attempt) error {
	columns := []struct {
		name   string
		values any
	}{
		{"kafka_topic", b.topics},
		{"kafka_partition", b.partitions},
		{"kafka_offset", b.offsets},
		{"kafka_time", b.times},
		{"loaded_at", slices.Repeat([]int64{b.LoadedAt.UnixMilli()}, b.Rows())},
		{"batch_id", slices.Repeat([]string{attempt.batchID}, b.Rows())},
		{"stream_id", b.streams},
		{"not_after", slices.Repeat([]int64{attempt.notAfter.UnixMilli()}, b.Rows())},
		{"is_retry", slices.Repeat([]bool{b.IsRetry}, b.Rows())},
		{"decode_problem", b.problems},
		{"decode_detail", b.details},
		{"raw", b.raws},
	}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}

	// The margin lets the server's own timeout, which names the cause, come first.
	ctx, cancel := context.WithTimeout(ctx, w.config.InsertTimeout+5*time.Second)
	defer cancel()
	ctx = clickhouse.Context(ctx, clickhouse.WithSettings(insertSettings(attempt.batchID, w.config.InsertTimeout)))
	// A shard takes the driver's version for that of an ancient server, and runs the views with the old
	// analyzer unless told otherwise. Only a setting in the text reaches it when it equals the default.
	block, err := w.inserts.PrepareBatch(ctx, fmt.Sprintf("INSERT INTO %s (%s, payload) SETTINGS enable_analyzer = 1", database.Identifier(w.table), strings.Join(names, ", ")))
	if err != nil {
		return err
	}
	defer func() { _ = block.Close() }()
	for i, c := range columns {
		if err := block.Column(i).Append(c.values); err != nil {
			return fmt.Errorf("column %s: %w", c.name, err)
		}
	}
	// Lending the driver our buffer saves a copy of nearly the whole batch.
	payloads, ok := block.Columns()[len(columns)].(*column.String)
	if !ok {
		return fmt.Errorf("%s.payload must be a String", w.table)
	}
	*payloads = *b.payloads
	return block.Send()
}
