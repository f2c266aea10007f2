package cluster

import (
	"fmt"
	"io"
	"net"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

func TestTwoShardsUnderLoad(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, 2, sandbox.ClickHouseOptions{UsersXML: loaderXML(t)})
	d := deployment{c, c.Nodes[0].Database("obs_dw"), harness.NewWarehouse(t)}
	d.MustRun(t, "migrate", "up", "--cluster", harness.ClusterName)
	firstAddress, unplug := relay(t, c.Nodes[0].NativeAddr())
	load := d.StartSteadyLoad(t, "--insert-timeout", "20s", "--batch-wait", "2s",
		"--clickhouse", "clickhouse://loader@"+firstAddress+","+c.Nodes[1].NativeAddr()+"/"+d.Name)

	harness.InTurn(t, "a view changes", func(t *testing.T) {
		d.AddMigration(t, "ALTER TABLE dws_trace_app_min_state ADD COLUMN IF NOT EXISTS counted SimpleAggregateFunction(sum, UInt64)", "")
		d.Edit(t, appView, "count() AS", "count() AS counted, count() AS")
		d.migrate(t, 0, "up")
		d.WaitFor(t, 2, "SELECT uniqExact(_shard_num) FROM dws_trace_app_min_state WHERE counted > 0")
	})

	harness.InTurn(t, "a shard is killed in mid-insert", func(t *testing.T) {
		shard := d.local(1)
		shard.Exec(t, "CREATE TABLE nowhere (n UInt8) ENGINE = Null")
		shard.Exec(t, "CREATE MATERIALIZED VIEW slow TO nowhere AS SELECT sleep(3) AS n FROM dws_trace_app_min_state")
		shard.WaitFor(t, 1, "SELECT count() FROM system.processes WHERE query LIKE 'INSERT INTO%ods_trace_segment%' AND elapsed BETWEEN 1.5 AND 2.5")
		shard.Server.Kill()
		load.Loader.WaitLog(t, "retrying")
		harness.Must(t, shard.Server.Restart())
		shard.Exec(t, "DROP VIEW slow")
		d.WaitFor(t, 1, "SELECT count() > 0 FROM loader_batches WHERE outcome = 'done' AND attempts > 1")
	})

	harness.InTurn(t, "the loader fails over to its second address", func(t *testing.T) {
		unplug()
		d.WaitForMoreBatches(t)
		d.WaitForMoreBatches(t)
	})

	d.WantExact(t, load.Finish(t, d.Database))
}

// loaderXML defines a user with the grants of the loader's role, on both databases.
func loaderXML(t *testing.T) string {
	return "<users><loader><password></password><networks><ip>127.0.0.1</ip></networks><profile>default</profile>" +
		harness.RoleGrantsXML(t, "loader", "obs_dw", "obs_dw_local") + "</loader></users>"
}

// relay gives another address for a server. After unplug, that address is dead and the server is not.
func relay(t *testing.T, server string) (address string, unplug func()) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", harness.ReservePort(t)))
	harness.Must(t, err)
	unplug = func() { _ = listener.Close() }
	t.Cleanup(unplug)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			defer client.Close()
			if upstream, err := net.Dial("tcp", server); err == nil {
				defer upstream.Close()
				go func() { _, _ = io.Copy(upstream, client) }()
				go func() { _, _ = io.Copy(client, upstream) }()
			}
		}
	}()
	return listener.Addr().String(), unplug
}
