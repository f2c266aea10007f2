package migrate

import (
	"context"
	"fmt"

	"skyhouse/loader/internal/admin/scratch"
)

// checkAdoption makes sure that a schema_migrations that skyhouse has never
// seen counts these migrations, and not another project's.
func (t *target) checkAdoption(ctx context.Context) error {
	if len(t.records) > 0 || len(t.adopted) == 0 || len(t.refusals) > 0 {
		return nil
	}
	stage, err := scratch.New(ctx, t.node, rehearsalLifetime)
	if err != nil {
		return err
	}
	defer stage.Drop(ctx)
	for _, migration := range t.adopted {
		if t.hasRun(migration.Version) {
			if err := stage.Migrate(ctx, migration.Up.SQL); err != nil {
				return fmt.Errorf("%s: %w", migration.Up.Path, err)
			}
		}
	}
	expected, err := readTables(ctx, t.node, stage.Name)
	for _, name := range expected.names() {
		if !isSubset(expected[name].ColumnNames(), t.tables[name].ColumnNames()) {
			t.refuse("%s.schema_migrations says version %d, but %s is not as these migrations make it, so another project wrote it: give skyhouse a database of its own",
				t.database, t.version, name)
			break
		}
	}
	return err
}
