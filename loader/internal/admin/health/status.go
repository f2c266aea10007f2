package health

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/common/database"
)

// PrintSection prints the rows of a view under its comment.
func PrintSection(ctx context.Context, out io.Writer, conn driver.Conn, view string) error {
	var title string
	var columns []string
	err := conn.QueryRow(ctx, `
		SELECT
			ifNull((SELECT any(comment) FROM system.tables WHERE database = currentDatabase() AND name = $1), ''),
			arraySort(groupArray((position, name))).2
		FROM system.columns
		WHERE database = currentDatabase() AND table = $1`, view).Scan(&title, &columns)
	if err != nil {
		return err
	}
	var results []struct {
		Cells []string `ch:"cells"`
	}
	err = conn.Select(ctx, &results, "SELECT array(* APPLY (cell -> ifNull(toString(cell), '-')))::Array(String) AS cells FROM "+database.Identifier(view))
	if err != nil {
		return err
	}
	fmt.Fprintln(out, strings.Map(printable, cmp.Or(title, view)))
	if len(results) == 0 {
		_, err := fmt.Fprintln(out, "  none")
		return err
	}
	rows := make([][]string, len(results))
	for i, result := range results {
		rows[i] = result.Cells
	}
	return PrintTable(out, columns, rows)
}
