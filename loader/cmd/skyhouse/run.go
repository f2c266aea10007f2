package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/metrics"
	"skyhouse/loader/internal/ingest/batch"
	"skyhouse/loader/internal/ingest/kafka"
)

// stopLimit ends a run that hangs after a signal, as on connecting to a frozen server. A crash is safe at any step.
const stopLimit = 25 * time.Second

type runCommand struct {
	Kafka    kafka.Config `embed:"" group:"Kafka"`
	Batching batch.Config `embed:"" group:"Batches"`
	Listen   string       `placeholder:"HOST:PORT" help:"Serve /metrics, /healthz and /readyz here, such as :9464."`
}

func (*runCommand) Help() string {
	return `Examples:

  skyhouse run --brokers kafka1:9092 --topic skywalking-segments --listen :9464
  skyhouse run --topic skywalking-segments --log-topic skywalking-logs
  skyhouse run --from 2026-03-01T08:00:00Z --to 2026-03-01T09:00:00Z`
}

func (c *runCommand) Validate() error { return errors.Join(c.Kafka.Validate(), c.Batching.Validate()) }

func (c *runCommand) Run(ctx context.Context, db database.Config) error {
	started := metrics.NotReady("starting")
	if c.Listen != "" {
		server, err := metrics.Serve(c.Listen)
		if err != nil {
			return err
		}
		defer func() { _ = server.Close() }()
	}
	mender := newMender(ctx, db, &c.Kafka.Connection, c.Batching)
	c.Batching.Mender = mender
	mender.Patrol()
	ended := make(chan error, 1)
	go func() {
		err := kafka.Run(ctx, c.Kafka, db, c.Batching, started)
		mender.Wait()
		ended <- err
	}()
	defer context.AfterFunc(ctx, func() { slog.Info("stopping") })()
	patience, cancel := backoff.Lingering(ctx, stopLimit)
	defer cancel()
	var err error
	select {
	case err = <-ended:
	case <-patience.Done():
		err = patience.Err()
	}
	if err == nil || ctx.Err() == nil {
		return err
	}
	if c.Kafka.Bounded() {
		return errors.New("stopped before all was loaded: run the same command again to go on")
	}
	slog.Info("stopped")
	return nil
}
