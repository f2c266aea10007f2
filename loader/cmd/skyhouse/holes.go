package main

import (
	"context"
	"fmt"

	"skyhouse/loader/internal/admin/repair"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/ingest/batch"
	"skyhouse/loader/internal/ingest/kafka"
)

// fillHoles is only done on request, since an operator may have moved the offsets on purpose. The other repairs go on without Kafka.
func (c *checkCommand) fillHoles(ctx context.Context, db database.Config, run *repair.Run) error {
	for _, target := range batch.Targets {
		holes, err := ledger.New(run.Nodes.Up()[0].FrontConn, target.Table).Holes(ctx)
		if err != nil {
			return err
		} else if len(holes) == 0 {
			continue
		}
		mender := newMender(ctx, db, &c.Kafka, c.Batching)
		batching := c.Batching
		batching.Mender = mender
		err = kafka.FillHoles(ctx, c.Kafka, db, batching, target, func(hole ledger.Range) { run.Say(fmt.Sprint("read from Kafka: ", hole)) })
		if mender.Wait(); err != nil {
			run.Say(fmt.Sprintf("not repaired: the holes in %s: %v", target.Table, err))
		}
	}
	return nil
}
