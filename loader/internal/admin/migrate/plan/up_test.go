package plan

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"skyhouse/loader/internal/admin/catalog"
	"skyhouse/loader/internal/admin/migrate/snapshot"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
)

const (
	createOrders = "CREATE TABLE orders (n UInt8) ENGINE = MergeTree ORDER BY n"
	createTotals = "CREATE VIEW totals AS SELECT sum(n) FROM orders"
)

func treeOf(t *testing.T, more map[string]string) *sqlfiles.Tree {
	t.Helper()
	folder := fstest.MapFS{"migrations/1_orders.up.sql": {Data: []byte(createOrders)}, "views/totals.sql": {Data: []byte(createTotals)}}
	for path, text := range more {
		if folder[path] = (&fstest.MapFile{Data: []byte(text)}); text == "" {
			delete(folder, path)
		}
	}
	tree, err := sqlfiles.Read(folder, "folder")
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// migrated is one node on which the two files have been applied.
func migrated() *snapshot.Snapshot {
	applied := func(name, kind, text string) snapshot.Record {
		return snapshot.Record{Name: name, Kind: kind, State: snapshot.Applied, File: name, Checksum: sqlfiles.File{SQL: sqltext.Of(text)}.Checksum(), Origin: "folder", Definition: text}
	}
	node := &snapshot.Node{Place: nodes.Place{Address: "one", Shard: 1, Replica: 1, Database: "shop", Front: "shop", Version: "26.7"}}
	node.Local = &snapshot.Database{
		Node: node, Name: "shop",
		Tables:   catalog.Definitions{"orders": sqltext.Of(createOrders), "totals": sqltext.Of(createTotals)},
		Versions: map[sqlfiles.Series]snapshot.Version{sqlfiles.BuiltInSeries: {Number: 1}},
		Records: map[string]snapshot.Record{
			"1":      applied("1", snapshot.KindMigration, createOrders),
			"orders": applied("orders", snapshot.KindStored, createOrders),
			"totals": applied("totals", "view", createTotals),
		},
	}
	return &snapshot.Snapshot{Nodes: []*snapshot.Node{node}, Rehearsed: map[string]snapshot.Outcome{}}
}

func TestUp(t *testing.T) {
	const editedTotals = "CREATE VIEW totals AS SELECT count() FROM orders"
	drift := func(s *snapshot.Snapshot) {
		s.Nodes[0].Local.Tables["totals"] = sqltext.Of("CREATE VIEW totals AS SELECT 1")
	}
	nodeDown := func(s *snapshot.Snapshot) {
		s.Nodes = append(s.Nodes, &snapshot.Node{Place: nodes.Place{Address: "two", Down: errors.New("no answer")}})
	}
	addColumn := map[string]string{"migrations/2_m.up.sql": "ALTER TABLE orders ADD COLUMN m UInt8"}
	for _, c := range []struct {
		name    string
		files   map[string]string
		server  func(*snapshot.Snapshot)
		request Request
		failure string // Of the rehearsal.
		want    string // The files of the steps and whether loaders are paused, or a part of the refusal.
	}{
		{name: "nothing has changed", want: "[]"},
		{name: "a plain view needs no pause", files: map[string]string{"views/totals.sql": editedTotals}, want: "[views/totals.sql]"},
		{name: "a view follows its table", files: addColumn, want: "[migrations/2_m.up.sql (built-in) views/totals.sql] paused"},
		{name: "the rehearsal fails", files: addColumn, failure: "no such type", want: "nothing was changed: no such type"},
		{name: "a node is down", files: addColumn, server: nodeDown, want: "this change needs every node"},
		{name: "a change on the server is kept", server: drift, want: "[]"},
		{name: "and protected", files: map[string]string{"views/totals.sql": editedTotals}, server: drift, want: "totals was changed on the server"},
		{name: "until it is overwritten", server: drift, request: Request{Overwrite: true}, want: "[views/totals.sql]"},
		{name: "a file is gone", files: map[string]string{"views/totals.sql": ""}, want: "add --allow-drop to drop totals"},
		{name: "and may be", files: map[string]string{"views/totals.sql": ""}, request: Request{AllowDrop: true}, want: "[totals]"},
		{name: "an applied migration is edited", files: map[string]string{"migrations/1_orders.up.sql": createOrders + " COMMENT 'x'"}, want: "differs from"},
	} {
		s := migrated()
		if c.server != nil {
			c.server(s)
		}
		c.request.Tree = treeOf(t, c.files)
		p, err := Up(c.request, s)
		if err == nil && p.Rehearse != nil {
			s.Rehearsed[p.Rehearse.Key()] = snapshot.Outcome{Failure: c.failure}
			p, err = Up(c.request, s)
		}
		if got := describe(p, err); got != c.want && (err == nil || !strings.Contains(got, c.want)) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func describe(p *Plan, err error) string {
	if err != nil {
		return err.Error()
	}
	var files []string
	for _, step := range p.Steps {
		if step.File != "" {
			files = append(files, step.File)
		}
	}
	if p.Need != 0 {
		return "[" + strings.Join(files, " ") + "] paused"
	}
	return "[" + strings.Join(files, " ") + "]"
}
