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
		"timeout_overflow_mode":            "throw",
		// The number of a block is part of its token, so a replay that is cut differently would count twice.
		// With strict limits the server numbers the one block that it joins from the pieces, not each piece.
		"use_strict_insert_block_limits":                     1,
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

// pieceBytes is about how much is sent at a time. The driver copies what it sends,
// so a whole batch at once would take twice the memory.
const pieceBytes = 1 << 20

// A landingColumn gives its values for the rows from one number up to another.
type landingColumn struct {
	name   string
	values func(from, to int) any
}

func perRow[T any](values []T) func(from, to int) any {
	return func(from, to int) any { return values[from:to] }
}

func constant[T any](value T) func(from, to int) any {
	return func(from, to int) any { return slices.Repeat([]T{value}, to-from) }
}

// insert sends the batch in pieces, which the server joins into one block.
func (w *Writer) insert(ctx context.Context, b *Batch, attempt attempt) error {
	columns := []landingColumn{
		{"kafka_topic", perRow(b.topics)},
		{"kafka_partition", perRow(b.partitions)},
		{"kafka_offset", perRow(b.offsets)},
		{"kafka_time", perRow(b.times)},
		{"loaded_at", constant(b.LoadedAt.UnixMilli())},
		{"batch_id", constant(attempt.batchID)},
		{"stream_id", perRow(b.streams)},
		{"not_after", constant(attempt.notAfter.UnixMilli())},
		{"is_retry", constant(b.IsRetry)},
		{"decode_problem", perRow(b.problems)},
		{"decode_detail", perRow(b.details)},
		{"raw", perRow(b.raws)},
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
	// Close would commit the pieces sent so far under the token of the whole, and lose the rest.
	defer func() { _ = block.Abort() }()
	payloads, ok := block.Columns()[len(columns)].(*column.String)
	if !ok {
		return fmt.Errorf("%s.payload must be a String", w.table)
	}
	// Over HTTP this column gathers the whole batch, and growing it anew would double the loader's CPU.
	if w.spareColumn != nil {
		*payloads = *w.spareColumn
		payloads.Reset()
	}
	w.spareColumn = payloads
	pieceRows := b.Rows()/(b.bytes/pieceBytes+1) + 1
	var payload []byte
	for from := 0; from < b.Rows(); from += pieceRows {
		to := min(from+pieceRows, b.Rows())
		for row := from; row < to; row++ {
			payload = b.payload(row)
			if err := payloads.AppendRow(&payload); err != nil {
				return err
			}
		}
		for i, c := range columns {
			if err := block.Column(i).Append(c.values(from, to)); err != nil {
				return fmt.Errorf("column %s: %w", c.name, err)
			}
		}
		if err := block.Flush(); err != nil {
			return err
		}
	}
	return block.Send()
}
