package deliver

import (
	"context"
	"fmt"
	"strings"

	"skyhouse/loader/internal/common/ledger"
)

// Abandon ends an unfinished batch, and returns how many of its records have landed.
// With any, the batch counts as done, since reading it anew would land those twice, and is marked for Refill.
func (w *Writer) Abandon(ctx context.Context, b ledger.Batch) (landed uint64, err error) {
	windows, err := w.Ledger.Windows(ctx, w.Ledger.Now())
	if err != nil {
		return 0, err
	}
	switch rows, err := w.Ledger.Rows(ctx, b.Key(), 0); {
	case err != nil:
		return 0, err
	case rows.Inserting:
		return 0, fmt.Errorf("a loader may be inserting batch %s: stop the loaders, and try again when it has left the view running_attempts", b.ID())
	case len(windows.Fetching) > 0:
		return 0, fmt.Errorf("the replica has yet to fetch its parts of %s: see system.replication_queue", strings.Join(windows.Fetching, ", "))
	case rows.Count >= b.Records():
		return rows.Count, w.Ledger.Note(ctx, b, ledger.Attempt{}, ledger.Done)
	case rows.Count > 0:
		return rows.Count, w.Ledger.Note(ctx, b, ledger.Attempt{Mark: ledger.Short}, ledger.Done)
	}
	return 0, w.Ledger.Note(ctx, b, ledger.Attempt{}, ledger.Abandoned)
}
