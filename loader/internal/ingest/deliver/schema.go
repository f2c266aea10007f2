package deliver

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
)

const schemaPoll = 500 * time.Millisecond

// awaitSchema waits while the schema is half applied, and refuses one that could count a batch twice.
func (w *Writer) awaitSchema(ctx context.Context) error {
	for said := ""; ; {
		reason, err := w.halfApplied(ctx)
		switch {
		case database.Code(err) == database.AccessDenied:
			return fmt.Errorf("the ClickHouse user lacks a grant that docs/how-to/secure.md lists: %w", err)
		case err != nil:
			return err
		case reason == "":
			return w.requireWindows(ctx)
		case reason != said:
			slog.Warn("waiting for the schema", "reason", reason)
			said = reason
		}
		if err := backoff.Sleep(ctx, schemaPoll); err != nil {
			return err
		}
	}
}

// halfApplied says what is missing from the schema, or "".
func (w *Writer) halfApplied(ctx context.Context) (string, error) {
	var version int64
	var dirty bool
	if err := w.conn.QueryRow(ctx, "SELECT currentDatabase()").Scan(&w.database); err != nil {
		return "", err
	}
	err := w.conn.QueryRow(ctx, "SELECT argMax(version, sequence), argMax(dirty, sequence) != 0 FROM schema_migrations").Scan(&version, &dirty)
	switch {
	case database.Code(err) == database.UnknownTable:
		return "", fmt.Errorf("database %s is not migrated: run `skyhouse migrate up`", w.database)
	case err != nil:
		return "", err
	case dirty:
		return fmt.Sprintf("migration %d is running or was interrupted: if it was, run `skyhouse migrate up` again", version), nil
	}
	gate, _, err := w.Ledger.Read(ctx, ledger.Key{}, 0)
	switch {
	case database.Code(err) == database.UnknownTable, database.Code(err) == database.UnknownIdentifier:
		return fmt.Sprintf("the tables or views are missing or of an older release: let `skyhouse migrate up` finish (%.200s)", err), nil
	case gate.Paused:
		return "loading is held: " + gate.HoldReason, nil
	}
	return "", err
}

func (w *Writer) requireWindows(ctx context.Context) error {
	var fixes []string
	err := w.conn.QueryRow(ctx, `
		SELECT groupUniqArray(concat('ALTER TABLE ', database, '.', table, ' MODIFY SETTING ', setting, ' = 20000'))
		FROM deduplication_windows
		WHERE batches = 0`).Scan(&fixes)
	if err == nil && len(fixes) > 0 {
		return fmt.Errorf("a table has no deduplication window, so a retry would count twice in it: run %s", strings.Join(fixes, "; "))
	}
	return err
}
