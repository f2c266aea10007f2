package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/admin/health"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/rebuild"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/terminal"
)

// repair rebuilds each table and day that the checks name, once, and returns what they say afterwards.
// It checks again after each, since one fault can explain the findings in the tables behind it.
func repair(ctx context.Context, db database.Config, conn driver.Conn, results health.Results, say func(string)) (health.Results, error) {
	set, err := nodes.Discover(ctx, db)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	tried := map[[2]string]bool{}
	for {
		left := slices.DeleteFunc(results.Findings(), func(f health.Finding) bool { return tried[[2]string{f.Table, f.Day}] })
		if len(left) == 0 {
			return results, nil
		}
		tried[[2]string{left[0].Table, left[0].Day}] = true
		if err := rebuildDay(ctx, set, left[0]); err != nil {
			say(terminal.Printable(fmt.Sprintf("not repaired: %s, %s: %v", left[0].Table, left[0].Day, err)))
			continue
		}
		say(terminal.Printable(fmt.Sprintf("repaired: %s, %s", left[0].Table, left[0].Day)))
		if results, err = health.CheckAll(ctx, conn); err != nil {
			return nil, err
		}
	}
}

func rebuildDay(ctx context.Context, set *nodes.Set, finding health.Finding) error {
	day, err := time.Parse(time.DateOnly, finding.Day)
	if err != nil {
		return errors.New("the check names no day")
	}
	_, err = rebuild.Run(ctx, set, rebuild.Request{
		Table: finding.Table, Days: rebuild.Days{First: day, Last: day},
		ChunkRows: rebuild.DefaultChunkRows, Patience: time.Minute, Report: func(rebuild.Result) {},
	})
	return err
}

// A repairer repairs beside a loader, if the loader's user may.
type repairer struct {
	running sync.WaitGroup
	turn    sync.Mutex
}

// starter returns the function that a loader calls when tables may lack a batch.
func (r *repairer) starter(ctx context.Context, db database.Config) func() {
	return func() {
		r.running.Go(func() {
			r.turn.Lock()
			defer r.turn.Unlock()
			if err := repairOnce(ctx, db); err != nil {
				slog.Error("this loader cannot repair the tables: run `skyhouse check --repair` as an administrator", "err", err)
			}
		})
	}
}

func (r *repairer) wait() { r.running.Wait() }

func repairOnce(ctx context.Context, db database.Config) error {
	conn, err := db.Connect(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	results, err := health.CheckAll(ctx, conn)
	if err == nil {
		results, err = repair(ctx, db, conn, results, func(line string) { slog.Info(line) })
	}
	if left := results.Findings(); len(left) > 0 {
		return fmt.Errorf("%s, %s: %s", left[0].Table, left[0].Day, left[0].Text)
	}
	return err
}
