package harness

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"skyhouse/tests/sandbox"
)

// A Deployment is a cluster with replicas, its front database on the first node, and its ZooKeeper.
type Deployment struct {
	*Cluster
	*Database
	ZooKeeper *ZooKeeper
}

// ShardOf is a shard with a replica on each of these nodes.
func ShardOf(nodes ...int) Shard { return Shard{Weight: 1, Replicas: nodes} }

// NewDeployment is not migrated yet. The default user has a password, and the cluster a secret.
func NewDeployment(t *testing.T, nodes int, options sandbox.ClickHouseOptions, shards ...Shard) Deployment {
	t.Helper()
	keeper := StartZooKeeper(t)
	options.Release, options.Password = FullRelease(), "of-default"
	options.ServerXML += keeper.ClientXML()
	c := NewClusterOf(t, nodes, options, shards...)
	return Deployment{c, c.Nodes[0].Missing(t), keeper}
}

// OnAll gives a command that names every node in its DSN.
func (d Deployment) OnAll(args ...string) Command {
	return d.Command(append(args, "--clickhouse", d.Cluster.DSN(d.Database))...)
}

// MigrateUp runs `skyhouse migrate up --cluster`, which must succeed.
func (d Deployment) MigrateUp(t *testing.T, flags ...string) Result {
	t.Helper()
	return d.OnAll(append([]string{"migrate", "up", "--cluster", ClusterName}, flags...)...).Run(t).WantExit(t, 0)
}

// FrontOn gives the front database on a node.
func (d Deployment) FrontOn(node int) *Database { return d.Front(d.Database, node) }

// LocalOn gives the database that holds a node's own part of the data.
func (d Deployment) LocalOn(node int) *Database { return d.Local(d.Database, node) }

// AwaitFetched waits until a replica has all that the others have.
func (d Deployment) AwaitFetched(t *testing.T, node int) {
	t.Helper()
	local := d.LocalOn(node)
	local.WaitFor(t, 0, "SELECT countIf(is_readonly) FROM system.replicas")
	for _, table := range local.Column(t, "SELECT table FROM system.replicas WHERE database = currentDatabase()") {
		local.Exec(t, "SYSTEM SYNC REPLICA "+table+" LIGHTWEIGHT")
	}
}

// WantEachExact is for a cluster of one shard.
func (d Deployment) WantEachExact(t *testing.T, totals *Totals) {
	t.Helper()
	for node := range d.Nodes {
		d.AwaitFetched(t, node)
		d.LocalOn(node).WantExact(t, totals)
	}
	d.Want(t, 0, "SELECT count() FROM unfinished_batches")
}

// LoseDisk kills a node, and deletes all that it stored.
func (d Deployment) LoseDisk(t *testing.T, node int) {
	t.Helper()
	d.Nodes[node].Kill()
	Must(t, os.RemoveAll(filepath.Join(d.Nodes[node].Dir, "data")))
}

// SetMacros restarts each node with the macros that most clusters have.
func (d Deployment) SetMacros(t *testing.T) {
	for i, node := range d.Nodes {
		macros := fmt.Sprintf("<clickhouse><macros><shard>1</shard><replica>ch%d</replica></macros></clickhouse>", i+1)
		Must(t, cmp.Or(os.WriteFile(filepath.Join(node.Dir, "config.d", "macros.xml"), []byte(macros), 0o600), node.Restart()))
	}
}
