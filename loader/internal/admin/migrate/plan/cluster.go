package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
)

// survey is every database of a schema on the nodes that answer.
type survey struct {
	locals    []*target // They store the data: one on each node.
	fronts    []*target // On a cluster, one on each node. Those that publish come last.
	publisher *target   // Nil if it may be down.
}

func (s *survey) all() []*target { return slices.Concat(s.fronts, s.locals) }

func (m *Migrator) survey(ctx context.Context) (*survey, error) {
	s := &survey{}
	for _, node := range m.Nodes.Up() {
		server, err := readServer(ctx, node)
		if err != nil {
			return nil, err
		}
		local := &target{Migrator: m, node: node, server: server, database: node.Database, conn: node.Conn}
		if err := local.read(ctx); err != nil {
			return nil, err
		}
		s.locals = append(s.locals, local)
		if m.Nodes.Cluster == "" {
			local.want(m.Tree.Objects)
			s.publisher = local
			return s, local.checkStandsAlone(ctx)
		}
		local.want(m.Tree.ShardObjects(node.Front))
		front := &target{Migrator: m, node: node, server: server, database: node.Front, conn: node.FrontConn, behind: local}
		if err := front.read(ctx); err != nil {
			return nil, err
		}
		if err := front.checkIsFront(); err != nil {
			return nil, err
		}
		s.fronts = append(s.fronts, front)
	}
	return s, s.choosePublisher(m.Publisher)
}

// clusterOf returns the cluster of which these are the front tables, if they are.
func clusterOf(tables catalog) string { return tables[migrationsTable].Cluster() }

func (t *target) checkStandsAlone(ctx context.Context) error {
	if cluster := clusterOf(t.tables); cluster != "" {
		return fmt.Errorf("%s is spread over a cluster: add --cluster %s", t.database, cluster)
	}
	if t.paused && !t.movesToCluster {
		// Ending that pause would let loaders insert with the views gone.
		if local, err := readTables(ctx, t.node, t.database+nodes.LocalSuffix); err != nil {
			return err
		} else if local.has(leasesTable) {
			return fmt.Errorf("%s is half moved to a cluster: run `skyhouse migrate to-cluster` again", t.database)
		}
	}
	front, isLocal := strings.CutSuffix(t.database, nodes.LocalSuffix)
	if !isLocal {
		return nil
	}
	tables, err := readTables(ctx, t.node, front)
	if cluster := clusterOf(tables); cluster != "" {
		return fmt.Errorf("%s is one node's part of %s: name that database in --clickhouse, and add --cluster %s", t.database, front, cluster)
	}
	return err
}

func (t *target) checkIsFront() error {
	if cluster := clusterOf(t.tables); cluster != "" && cluster != t.Nodes.Cluster && !t.Overwrite {
		return fmt.Errorf("%s on %s is spread over cluster %s, not %s: correct --cluster, or add --overwrite if the cluster has a new name",
			t.database, t.node.Address, cluster, t.Nodes.Cluster)
	}
	if t.version > 0 {
		return fmt.Errorf("%s on %s holds the schema of one node: leave out --cluster, or run `skyhouse migrate to-cluster`", t.database, t.node.Address)
	}
	return nil
}

// checkFirstShard refuses a new node in the place of the one that holds the settings and the ledger.
func (s *survey) checkFirstShard() {
	first := s.locals[0]
	if first.node.Shard == 1 && first.version == 0 && !first.Overwrite && slices.ContainsFunc(s.locals, func(t *target) bool { return t.version > 0 }) {
		first.refuse("the first shard, %s, is empty and others are not. It holds the settings and the ledger, so list new shards last. If its data is lost for good, add --overwrite", first.node.Address)
	}
}

// choosePublisher prefers the node that is asked for, then the one that last got the publishers, then one that can reach Kafka.
func (s *survey) choosePublisher(address string) error {
	holder := s.holder()
	at := slices.Index(s.fronts, holder)
	if address != "" {
		at = slices.IndexFunc(s.fronts, func(t *target) bool { return t.node.Address == address })
		if at < 0 {
			return fmt.Errorf("--publisher %s is not a node that answers: take a HOST:PORT from `skyhouse migrate status`", address)
		}
		if !s.fronts[at].server.hasKafka {
			return fmt.Errorf("--publisher %s has no named collection %s: create it there first", address, sqlfiles.KafkaCollection)
		}
	}
	if at < 0 && len(s.fronts) < len(s.fronts[0].Nodes.All) {
		return nil // It may be a node that is down, and would publish as well once it is back.
	}
	if at < 0 {
		at = max(0, slices.IndexFunc(s.fronts, func(t *target) bool { return t.server.hasKafka }))
	}
	s.publisher = s.fronts[at]
	// Publishers start at once, and their queries need the dictionaries of the other nodes.
	var others, publishing []*target
	for _, t := range s.fronts {
		if !s.publishes(t) {
			others = append(others, t)
			continue
		}
		if t != holder {
			t.predecessor = holder
		}
		if s.publisher.server.hasKafka && !t.server.hasKafka {
			t.refuse("%s has no named collection %s, so nothing would be published while it is its turn: create it on every replica of shard %d",
				t.node.Address, sqlfiles.KafkaCollection, t.node.Shard)
		}
		publishing = append(publishing, t)
	}
	s.fronts = append(others, publishing...)
	return nil
}

// holder returns the node that has the singletons now, if any: in the shard that got them last, the one with those that take no turns.
func (s *survey) holder() (holder *target) {
	for _, t := range s.fronts {
		if t.publishingSince().After(holder.publishingSince()) {
			holder = t
		}
	}
	for _, t := range s.fronts {
		if holder != nil && t.node.Shard == holder.node.Shard && t.runsAlone() && !holder.runsAlone() {
			holder = t
		}
	}
	return holder
}

// runsAlone reports whether the node has a singleton that the other replicas must not have.
func (t *target) runsAlone() bool {
	for name := range t.Tree.Objects.Singletons() {
		if t.records[name].isOurs() && !t.liveObject(name).TakesTurns() {
			return true
		}
	}
	return false
}

// publishes reports whether a node is the publisher, or a replica of it.
func (s *survey) publishes(t *target) bool {
	return s.publisher != nil && t.isFront() == s.publisher.isFront() && t.node.Shard == s.publisher.node.Shard
}

// wantFront sets the objects of a front database, once it is known what stands behind it.
func (s *survey) wantFront(t *target) error {
	objects, err := t.Tree.FrontObjects(t.Nodes.Cluster, t.node.Database, t.behind.storedTables())
	t.elsewhere = t.Tree.Objects.Singletons()
	for _, object := range objects {
		if t == s.publisher || s.publishes(t) && object.TakesTurns() {
			delete(t.elsewhere, object.Name)
		}
	}
	t.want(objects.Where(func(o sqlfiles.Object) bool { return !t.elsewhere[o.Name] }))
	return err
}

// storedTables returns the tables that get a Distributed table, as the run leaves them.
func (t *target) storedTables() []sqltext.Statement {
	var tables []sqltext.Statement
	for _, text := range []string{migrationsDefinition, leasesDefinition} {
		tables = append(tables, sqltext.Of(text))
	}
	future := t.tablesAfter()
	for _, name := range future.names() {
		_, touched := t.stored[name]
		if r := t.records[name]; (touched || r.Kind == kindStored && r.isOurs()) && future[name].Header().Kind == sqltext.Table {
			tables = append(tables, future[name])
		}
	}
	return tables
}

// checkNodesUp refuses to change what inserts do on some nodes only: a node
// that came back with the old views would leave gaps that nothing reports.
func (m *Migrator) checkNodesUp(p *Plan) error {
	var down []string
	for _, node := range m.Nodes.All {
		if node.Down != nil {
			down = append(down, node.Down.Error())
			p.Missed = append(p.Missed, node.Address)
		}
	}
	if len(down) == 0 || p.need == 0 {
		p.Notes = append(p.Notes, down...)
		return nil
	}
	return refusal(append(down, "this change needs every node: bring back "+strings.Join(p.Missed, ", ")+", or take it out of the cluster, and run the command again"))
}
