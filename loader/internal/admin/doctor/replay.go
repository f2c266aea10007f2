package doctor

import (
	"context"
	_ "embed" // For replay.sql.
	"fmt"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/lib/column"

	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/scratch"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

//go:embed replay.sql
var replaySchema string

const (
	pieces       = 3
	rowsPerPiece = 100
	// A second batch with the same rows and another token must not be dropped.
	wantedRows = 2 * pieces * rowsPerPiece
)

// probedTables are those of replay.sql, with what counts their rows.
var probedTables = []struct{ name, kind, rows string }{
	{"landing", "a landing table", "count()"},
	{"detail", "a MergeTree behind views", "sum(rows)"},
	{"latest", "a ReplacingMergeTree behind views", "sum(rows)"},
	{"rollup", "an AggregatingMergeTree behind views", "sum(rows)"},
}

// tryReplay sends a batch as a loader does, replays it through every node, and counts.
func (e *exam) tryReplay(ctx context.Context, stages []*scratch.Database) {
	if err := e.loadAndReplay(ctx, stages); err != nil {
		fix := ""
		if database.Code(err) == database.SettingConstraintViolation {
			fix = "remove the constraint on that setting from the profile of this user"
		}
		e.say(Unsafe, "replay", err.Error(), fix)
		return
	}
	for _, table := range probedTables {
		var rows uint64
		var err error
		for i, node := range e.nodes.All {
			var own uint64
			if node.Replica == 1 && err == nil {
				err = stages[i].Conn.QueryRow(ctx, "SELECT "+table.rows+" FROM "+table.name).Scan(&own)
			}
			rows += own
		}
		switch subject := "replay into " + table.kind; {
		case err != nil:
			e.say(Unsafe, subject, err.Error(), "")
		case rows != wantedRows:
			e.say(Unsafe, subject, fmt.Sprintf("it has %d rows, not %d", rows, wantedRows),
				"let every profile allow insert_deduplicate = 1 and deduplicate_blocks_in_dependent_materialized_views = 1, "+
					"also that of the user in remote_servers. If they do, use another release of ClickHouse")
		default:
			e.say(Good, subject, "dropped", "")
		}
	}
}

func (e *exam) loadAndReplay(ctx context.Context, stages []*scratch.Database) error {
	insert := database.Insert{
		Table: "landing", Columns: []database.Column{{Name: "n", Type: "UInt32"}}, Pieces: pieces, Fill: fillPiece,
		Timeout: patience, Release: e.nodes.All[0].Release(),
	}
	for i, node := range e.nodes.All {
		insert.Release = min(insert.Release, node.Release())
		for _, statement := range e.replayStatements(node, stages[i].Name) {
			if err := stages[i].Conn.Exec(ctx, statement); err != nil {
				return fmt.Errorf("make the tables on %s: %w", node.Address, err)
			}
		}
	}
	if e.nodes.Cluster != "" {
		insert.Table, insert.Quorum = "front", e.nodes.FewestReplicas()
	}
	for _, insert.Token = range []string{"first", "second"} {
		for attempt := range len(stages) + 1 {
			at := attempt % len(stages)
			if err := insert.Send(ctx, stages[at].Conn, e.nodes.All[at].IsHTTP()); err != nil {
				return fmt.Errorf("insert through %s: %w", e.nodes.All[at].Address, err)
			}
		}
	}
	return nil
}

func (e *exam) replayStatements(node *nodes.Node, name string) (statements []string) {
	for text := range strings.SplitSeq(replaySchema, ";\n") {
		statement := sqltext.Of(text)
		switch engine, _ := statement.Engine(); {
		case !strings.HasSuffix(engine, "MergeTree"):
		case node.Replicated:
			path := fmt.Sprintf("/clickhouse/tables/%s/%d/%s", name, node.Shard, statement.Header().Name)
			statement = statement.WithEngine("Replicated"+engine, database.Literal(path), database.Literal(fmt.Sprint(node.Replica))).
				WithSetting("replicated_deduplication_window", "100")
		default:
			statement = statement.WithSetting("non_replicated_deduplication_window", "100")
		}
		statements = append(statements, statement.String())
	}
	if e.nodes.Cluster != "" {
		statements = append(statements, fmt.Sprintf("CREATE TABLE front AS landing ENGINE = Distributed(%s, %s, landing, n)", database.Literal(e.nodes.Cluster), name))
	}
	return statements
}

func fillPiece(piece int, columns []column.Interface) error {
	for i := range rowsPerPiece {
		if err := columns[0].AppendRow(uint32(piece*rowsPerPiece + i)); err != nil {
			return err
		}
	}
	return nil
}
