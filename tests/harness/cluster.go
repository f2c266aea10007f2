package harness

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"skyhouse/tests/sandbox"
)

// ClusterName is the name in system.clusters, and the value for --cluster.
const ClusterName = "main"

// Cluster is some ClickHouse processes that know each other.
type Cluster struct {
	Nodes   []*ClickHouse
	options sandbox.ClickHouseOptions
}

// Shard is one entry of remote_servers. Replicas are indexes into Cluster.Nodes.
type Shard struct {
	Weight   int
	Replicas []int
}

// NewCluster starts a cluster of equal shards for this test alone. The options apply to every node.
// With a password, the cluster has a secret.
func NewCluster(t testing.TB, shards int, options sandbox.ClickHouseOptions) *Cluster {
	t.Helper()
	return NewClusterOf(t, shards, options, Shards(slices.Repeat([]int{1}, shards)...)...)
}

// NewClusterOf starts nodes and arranges them as the shards say. A node that none names stands by.
func NewClusterOf(t testing.TB, nodes int, options sandbox.ClickHouseOptions, shards ...Shard) *Cluster {
	t.Helper()
	c := &Cluster{options: options}
	ports := make([]int, nodes)
	for i := range ports {
		ports[i] = ReservePort(t)
	}
	options.ServerXML += c.remoteServers(ports, shards)
	for _, port := range ports {
		options.NativePort = port
		c.Nodes = append(c.Nodes, NewClickHouse(t, options))
	}
	return c
}

// Shards gives each of the first nodes a shard of its own, with these weights.
func Shards(weights ...int) []Shard {
	shards := make([]Shard, len(weights))
	for i, weight := range weights {
		shards[i] = Shard{Weight: weight, Replicas: []int{i}}
	}
	return shards
}

// Rearrange restarts every node with other shards.
func (c *Cluster) Rearrange(t testing.TB, shards ...Shard) {
	t.Helper()
	var ports []int
	for _, node := range c.Nodes {
		ports = append(ports, node.NativePort)
	}
	for _, node := range c.Nodes {
		node.ServerXML = c.options.ServerXML + c.remoteServers(ports, shards)
		Must(t, node.Restart())
	}
}

func (c *Cluster) remoteServers(ports []int, shards []Shard) string {
	var xml strings.Builder
	if c.options.Password != "" {
		xml.WriteString("<secret>between-nodes</secret>") // As in the manual.
	}
	for _, shard := range shards {
		fmt.Fprintf(&xml, "<shard><weight>%d</weight><internal_replication>true</internal_replication>", shard.Weight)
		for _, node := range shard.Replicas {
			fmt.Fprintf(&xml, "<replica><host>127.0.0.1</host><port>%d</port></replica>", ports[node])
		}
		xml.WriteString("</shard>")
	}
	return fmt.Sprintf("<remote_servers><%[1]s>%s</%[1]s></remote_servers>", ClusterName, xml.String())
}

// Migrated gives a fresh front database, on the first node, after `skyhouse migrate up --cluster` with the given flags.
func (c *Cluster) Migrated(t testing.TB, flags ...string) *Database {
	t.Helper()
	return c.Nodes[0].Migrated(t, append([]string{"--cluster", ClusterName}, flags...)...)
}

// Front gives the same front database on the node with this index.
func (c *Cluster) Front(db *Database, node int) *Database { return c.Nodes[node].Database(db.Name) }

// Local gives the database that holds that node's own part of the data.
func (c *Cluster) Local(db *Database, node int) *Database {
	return c.Nodes[node].Database(db.Name + "_local")
}

// DSN names the front database on every node.
func (c *Cluster) DSN(db *Database) string {
	var addresses []string
	for _, node := range c.Nodes {
		addresses = append(addresses, node.NativeAddr())
	}
	return "clickhouse://" + strings.Join(addresses, ",") + "/" + db.Name
}
