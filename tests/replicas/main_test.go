// Package replicas tests the built binary on replicas of the full ClickHouse 25.8 server, with ZooKeeper.
package replicas

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

func TestMain(m *testing.M) { harness.Main(m) }

// deployment is a cluster, its front database on the first node, and its ZooKeeper.
type deployment struct {
	*harness.Cluster
	*harness.Database
	zooKeeper *harness.ZooKeeper
}

func shard(nodes ...int) harness.Shard { return harness.Shard{Weight: 1, Replicas: nodes} }

// newDeployment is not migrated yet. The default user has a password, and the cluster a secret.
func newDeployment(t *testing.T, nodes int, options sandbox.ClickHouseOptions, shards ...harness.Shard) deployment {
	t.Helper()
	keeper := harness.StartZooKeeper(t)
	options.Release, options.Password = harness.FullRelease(), "of-default"
	options.ServerXML += keeper.ClientXML()
	c := harness.NewClusterOf(t, nodes, options, shards...)
	return deployment{c, c.Nodes[0].Missing(t), keeper}
}

// on gives a command that names every node in its DSN.
func (d deployment) on(args ...string) harness.Command {
	return d.Command(append(args, "--clickhouse", d.Cluster.DSN(d.Database))...)
}

func (d deployment) migrate(t *testing.T, flags ...string) harness.Result {
	t.Helper()
	return d.on(append([]string{"migrate", "up", "--cluster", harness.ClusterName}, flags...)...).Run(t).WantExit(t, 0)
}

func (d deployment) front(node int) *harness.Database { return d.Front(d.Database, node) }
func (d deployment) local(node int) *harness.Database { return d.Local(d.Database, node) }

// awaitFetched waits until a replica has all that the others have.
func (d deployment) awaitFetched(t *testing.T, node int) {
	t.Helper()
	local := d.local(node)
	local.WaitFor(t, 0, "SELECT countIf(is_readonly) FROM system.replicas")
	for _, table := range local.Column(t, "SELECT table FROM system.replicas WHERE database = currentDatabase()") {
		local.Exec(t, "SYSTEM SYNC REPLICA "+table+" LIGHTWEIGHT")
	}
}

// wantEachExact is for a cluster of one shard.
func (d deployment) wantEachExact(t *testing.T, totals *harness.Totals) {
	t.Helper()
	for node := range d.Nodes {
		d.awaitFetched(t, node)
		d.local(node).WantExact(t, totals)
	}
	d.Want(t, 0, "SELECT count() FROM unfinished_batches")
}

// loseDisk kills a node, and deletes all that it stored.
func (d deployment) loseDisk(t *testing.T, node int) {
	t.Helper()
	d.Nodes[node].Kill()
	harness.Must(t, os.RemoveAll(filepath.Join(d.Nodes[node].Dir, "data")))
}

// setMacros restarts each node with the macros that most clusters have.
func (d deployment) setMacros(t *testing.T) {
	for i, node := range d.Nodes {
		macros := fmt.Sprintf("<clickhouse><macros><shard>1</shard><replica>ch%d</replica></macros></clickhouse>", i+1)
		harness.Must(t, cmp.Or(os.WriteFile(filepath.Join(node.Dir, "config.d", "macros.xml"), []byte(macros), 0o600), node.Restart()))
	}
}
