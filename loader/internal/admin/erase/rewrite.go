package erase

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"skyhouse/loader/internal/admin/catalog"
	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/staging"
	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/terminal"
)

// oldPartsPatience allows for long queries, which keep the parts that they read.
const oldPartsPatience = 16 * time.Minute

// rewrite replaces the partitions of a finding.
func (e *Eraser) rewrite(ctx context.Context, f finding) error {
	staged := staging.For(f.node, f.Table)
	defer staged.Close(ctx)
	err := staged.Open(ctx)
	if err == nil {
		// The deadline of its insert is long past.
		err = staging.Exec(ctx, f.node, "ALTER TABLE "+staged.ID()+" DROP CONSTRAINT IF EXISTS before_deadline")
	}
	for i := 0; i < len(f.partitions) && err == nil; i++ {
		terminal.Progress("rewriting %s: partition %d of %d", f.Name, i+1, len(f.partitions))
		err = e.replace(ctx, f, staged, f.partitions[i])
	}
	if err == nil {
		e.Say("rewritten: " + f.shownName(f.node))
	}
	return err
}

// replace copies a partition while loaders run, and adds what they brought meanwhile under a hold.
func (e *Eraser) replace(ctx context.Context, f finding, staged *staging.Table, partition string) error {
	within := "_partition_id = " + database.Literal(partition)
	copyRows := func(ctx context.Context, where string) error {
		return f.node.Conn.Exec(e.context(ctx, f.node), e.inline(f.copyStatement(staged.ID(), e.with(), where)))
	}
	// The version changes if a row is added to those that are copied early.
	early := "true"
	version := fmt.Sprintf("SELECT toUInt64(max(max_block_number)) FROM system.parts WHERE active AND database = %s AND table = %s AND partition_id = %s",
		database.Literal(f.Database), database.Literal(f.Name), database.Literal(partition))
	if f.KeepsRows() && f.has("loaded_at", "DateTime64") {
		// Compared with a DateTime, the index of ClickHouse 26.7 would skip the last second.
		early = fmt.Sprintf("loaded_at < fromUnixTimestamp64Milli(toInt64(%d))", time.Now().Add(-10*time.Second).UnixMilli())
		version = "SELECT count() FROM " + f.ID() + " WHERE " + within + " AND " + early
	}
	var before, after uint64
	err := f.node.Conn.QueryRow(ctx, version).Scan(&before)
	if err == nil {
		err = staged.Clear(ctx)
	}
	if err == nil {
		err = copyRows(ctx, within+" AND "+early)
	}
	if err != nil {
		return err
	}

	hold, err := lease.Hold(ctx, e.Nodes.All, "erase", lease.NoBatchUnfinished)
	if err != nil {
		return err
	}
	defer hold.Release()
	ctx = hold.Context()
	if err = staging.Sync(ctx, f.node, f.Table); err == nil {
		err = f.node.Conn.QueryRow(ctx, version).Scan(&after)
	}
	rest := within + " AND NOT " + early
	if err == nil && after != before {
		rest, err = within, staged.Clear(ctx)
	}
	if err == nil {
		err = copyRows(ctx, rest)
	}
	if err == nil && f.KeepsRows() {
		err = sameCounts(ctx, f, staged.ID(), within)
	}
	if err == nil {
		err = staging.Commit(hold, staging.Swap{Table: staged, Replaced: []string{partition}})
	}
	return hold.Explain(err)
}

// sameCounts is the last guard against a swap that loses rows.
func sameCounts(ctx context.Context, f finding, staged, within string) error {
	var stored, copied uint64
	err := f.node.Conn.QueryRow(ctx, "SELECT assumeNotNull((SELECT count() FROM "+f.ID()+" WHERE "+within+")), count() FROM "+staged).Scan(&stored, &copied)
	if err == nil && copied < stored {
		return fmt.Errorf("the copy has %d of %d rows, so nothing was replaced: run the same command again", copied, stored)
	}
	return err
}

// awaitOldParts also waits for those of a run that was interrupted. A swap gives the parts that it replaces no time of grace,
// nor those that were merged into them.
func (e *Eraser) awaitOldParts(ctx context.Context) error {
	const oldParts = `SELECT DISTINCT database, table AS name, engine FROM system.parts
		WHERE NOT active AND remove_time = 0 AND rows > 0 AND database IN ($1, $2)`
	deadline := time.Now().Add(oldPartsPatience)
	notice := time.AfterFunc(5*time.Second, func() { slog.Info("waiting for ClickHouse to delete the old parts") })
	defer notice.Stop()
	for _, node := range e.Nodes.All {
		for {
			var tables catalog.Tables
			if err := node.Conn.Select(ctx, &tables, oldParts, node.Database, node.Front); err != nil {
				return err
			} else if len(tables) == 0 {
				break
			}
			if time.Now().After(deadline) {
				return errors.New("ClickHouse has not deleted the old parts of " + tables[0].Name + " on " + node.Address + ": see system.parts")
			}
			// An idle table cleans up only every few minutes.
			for _, t := range tables {
				if err := staging.Exec(ctx, node, "SYSTEM START "+node.Release().PartCleaner(t.IsReplicated())+" "+t.ID()); err != nil {
					return err
				}
			}
			if err := backoff.Sleep(ctx, 500*time.Millisecond); err != nil {
				return err
			}
		}
	}
	return nil
}
