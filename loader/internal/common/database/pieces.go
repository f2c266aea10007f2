package database

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"skyhouse/loader/internal/common/lists"

	wire "github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
	"golang.org/x/sync/errgroup"
)

// unlimited is larger than any block that a batch can give. The server lowers
// a larger value to this one, with a warning in its log for each view of each insert.
const unlimited = 1 << 32

// A Column is the name of a column, and a type that the server can convert to its own.
type Column struct{ Name, Type string }

// An Insert sends rows in pieces, which the server joins into one block. Each table drops
// that block if it comes again with the same token and, on ClickHouse 26.3, in as many pieces.
type Insert struct {
	Table   string
	Columns []Column
	Pieces  int
	// Fill appends the rows of one piece to the columns.
	Fill func(piece int, columns []column.Interface) error

	Token   string
	QueryID string
	Timeout time.Duration
	Release Release // The oldest that the insert passes through.
	Quorum  uint32  // Replicas that must have the rows.

	// SkipsViews lets the insert succeed without the views that fail.
	SkipsViews bool
}

// Send returns nil once every table has the rows. If it is cut short, no table gets a part of them.
func (i Insert) Send(ctx context.Context, conn driver.Conn, overHTTP bool) error {
	if i.Pieces == 0 {
		return nil
	}
	// The margin lets the server's own timeout, which names the cause, come first.
	ctx, cancel := context.WithTimeout(ctx, i.Timeout+5*time.Second)
	defer cancel()
	ctx = clickhouse.Context(ctx, clickhouse.WithQueryID(i.QueryID), clickhouse.WithSettings(clickhouse.Settings{"insert_deduplication_token": i.Token}))
	if overHTTP {
		return i.sendOverHTTP(ctx, conn)
	}
	return i.sendNatively(ctx, conn)
}

// settings pins all that exactly once rests on, whatever the user's profile says.
func (i Insert) settings() clickhouse.Settings {
	settings := clickhouse.Settings{
		"compatibility":      Literal(TestedDefaults),
		"insert_deduplicate": 1,
		"deduplicate_insert": "'enable'",
		"deduplicate_blocks_in_dependent_materialized_views": 1,
		// Success must mean that every table on every shard has the rows.
		"async_insert":                     0,
		"distributed_foreground_insert":    1,
		"materialized_views_ignore_errors": 0,
		"skip_unavailable_shards":          0,
		"timeout_overflow_mode":            "'throw'",
		// The number of a block is part of its token, so the pieces must become one block, in every view too.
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
		"max_execution_time":              int(i.Timeout.Seconds()),
		// A shard takes the driver's version for that of an ancient server, and would use the old analyzer.
		"enable_analyzer": 1,
		// Every insert plans every view anew, and these passes compile each pattern several times. A view's own SETTINGS cannot turn them off.
		"query_plan_merge_expressions":     0,
		"query_plan_remove_unused_columns": 0,
		// These hash a view's subqueries again for each expression, to find rewrites that hand-written views do not need.
		"optimize_and_compare_chain":               0,
		"optimize_extract_common_expressions":      0,
		"optimize_aggregators_of_group_by_keys":    0,
		"optimize_group_by_function_keys":          0,
		"optimize_injective_functions_in_group_by": 0,
	}
	if i.SkipsViews {
		settings["materialized_views_ignore_errors"] = 1
	}
	if i.Quorum > 0 {
		// The same replica takes the insert as answered for loader_gate.
		settings["load_balancing"], settings["prefer_localhost_replica"] = "'in_order'", 0
	}
	maps.Copy(settings, QuorumSettings(i.Quorum, i.Timeout))
	return i.Release.Known(settings)
}

// QuorumSettings make an insert wait until that many replicas have its rows.
func QuorumSettings(replicas uint32, timeout time.Duration) clickhouse.Settings {
	if replicas < 2 {
		return clickhouse.Settings{} // A stricter quorum in the user's profile still counts.
	}
	return clickhouse.Settings{
		"insert_quorum": int(replicas), "insert_quorum_parallel": 1, "insert_quorum_timeout": int(timeout.Milliseconds()),
		"distributed_insert_skip_read_only_replicas": 1,
	}
}

// TrySettings fails if the user's profile forbids a setting of the insert.
func (i Insert) TrySettings(ctx context.Context, conn driver.Conn) error {
	return conn.Exec(ctx, "SELECT 1 "+i.settingsClause())
}

// settingsClause spells the settings out. A setting that is sent beside the text does not reach the shards if it equals the default.
func (i Insert) settingsClause() string {
	settings := i.settings()
	assignments := lists.Map(slices.Sorted(maps.Keys(settings)), func(name string) string { return fmt.Sprint(name, " = ", settings[name]) })
	return "SETTINGS " + strings.Join(assignments, ", ")
}

func (i Insert) statement() string {
	names := lists.Map(i.Columns, func(c Column) string { return c.Name })
	return fmt.Sprintf("INSERT INTO %s (%s) %s", Identifier(i.Table), strings.Join(names, ", "), i.settingsClause())
}

func (i Insert) sendNatively(ctx context.Context, conn driver.Conn) error {
	batch, err := conn.PrepareBatch(ctx, i.statement())
	if err != nil {
		return err
	}
	// Close would commit the pieces sent so far under the token of the whole, and lose the rest.
	defer func() { _ = batch.Abort() }()
	for piece := range i.Pieces {
		if err := i.Fill(piece, batch.Columns()); err != nil {
			return err
		}
		if err := batch.Flush(); err != nil {
			return err
		}
	}
	return batch.Send()
}

// sendOverHTTP encodes the pieces itself, since the driver's batch would join them into one.
func (i Insert) sendOverHTTP(ctx context.Context, conn driver.Conn) error {
	body, pipe := io.Pipe()
	var encoder errgroup.Group
	encoder.Go(func() error { return pipe.CloseWithError(i.encode(pipe)) })
	err := conn.InsertFormat(ctx, "Native", i.statement(), body)
	_ = body.Close()
	_ = encoder.Wait() // Its error reached the request through the pipe.
	return err
}

func (i Insert) encode(out io.Writer) error {
	block := proto.Block{ServerContext: &column.ServerContext{Timezone: time.UTC}}
	for _, c := range i.Columns {
		if err := block.AddColumn(c.Name, column.Type(c.Type)); err != nil {
			return err
		}
	}
	var buffer wire.Buffer
	for piece := range i.Pieces {
		block.Reset()
		buffer.Reset()
		if err := i.Fill(piece, block.Columns); err != nil {
			return err
		}
		if err := block.Encode(&buffer, 0); err != nil {
			return err
		}
		if _, err := out.Write(buffer.Buf); err != nil {
			return err
		}
	}
	return nil
}
