package main

import (
	"context"
	"fmt"

	"skyhouse/loader/internal/consume"
	"skyhouse/loader/internal/database"
	"skyhouse/loader/internal/doctor"
	"skyhouse/loader/internal/printable"
)

type doctorCommand struct {
	Cluster        string             `placeholder:"NAME" help:"Try every node of this cluster in system.clusters. Found by itself after migrate up."`
	LoaderUser     string             `placeholder:"NAME" help:"Try the grants and the profile of this ClickHouse user, as that of the loaders."`
	LoaderPassword string             `help:"Its password. Prefer the variable: other users can see flags."`
	Kafka          consume.Connection `embed:"" group:"Kafka"`
	Topics         []string           `name:"topic" default:"sw-trace-segments" group:"Kafka" placeholder:"NAME" help:"Topics that the loaders read, or '' for none. Default: ${default}."`
}

func (*doctorCommand) Help() string {
	return `Run it as the user who runs migrate up, before or after that. It works in a scratch database,
which it removes, and reads none of your data.

Examples:

  skyhouse doctor --clickhouse clickhouse://admin@ch1:9000/obs_dw --brokers kafka1:9092
  skyhouse doctor --cluster main --loader-user skyhouse_loader --topic skywalking-segments`
}

func (c *doctorCommand) Validate() error { return c.Kafka.Validate() }

func (c *doctorCommand) Run(ctx context.Context, db database.Config) error {
	kafka, err := c.Kafka.Options()
	if err != nil {
		return err
	}
	failures := 0
	doctor.Examine(ctx, doctor.Setup{
		ClickHouse: db, Cluster: c.Cluster, LoaderUser: c.LoaderUser, LoaderPassword: c.LoaderPassword, Kafka: kafka, Topics: c.Topics,
	}, func(v doctor.Verdict) {
		fmt.Printf("%-5s %s: %s\n", v.Grade, v.Subject, printable.Text(v.Finding))
		if v.Fix != "" {
			fmt.Printf("      fix: %s\n", printable.Text(v.Fix))
		}
		if v.Grade == doctor.Unsafe {
			failures++
		}
	})
	if failures > 0 {
		return fmt.Errorf("loading would be unsafe: %d of the lines above say FAIL", failures)
	}
	return ctx.Err()
}
