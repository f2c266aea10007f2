package deliver

import (
	"time"

	"skyhouse/loader/internal/common/database"
)

// SampleInsert inserts the batch past the ledger, so nothing keeps it from counting twice.
// It is for a throwaway table with the columns of a landing table.
func (b *Batch) SampleInsert(table string) database.Insert {
	return b.insert(table, b.LoadedAt.Add(24*time.Hour), nil)
}
