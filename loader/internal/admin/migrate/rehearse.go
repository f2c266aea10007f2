package migrate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"skyhouse/loader/internal/admin/scratch"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

const (
	rehearsalLifetime = time.Hour
	needsRemoved      = " needs something that this would remove or change, so change or drop it first"
)

// rehearsals holds the outcomes so far, since the nodes of a cluster are mostly alike.
type rehearsals map[string]catalog

func (r rehearsals) once(ctx context.Context, t *target) error {
	if len(t.refusals) > 0 || len(t.migrations)+len(t.apply)+len(t.drop) == 0 {
		return nil
	}
	// The tests have rehearsed the built-in SQL on an empty database, but a front database and a storage policy need to know its tables.
	isProven := t.Tree.Origin == sqlfiles.BuiltIn && t.isEmpty()
	if isProven && (t.Nodes.Cluster == "" && t.StoragePolicy == "" || t.isFront()) {
		return nil
	}
	key := fmt.Sprintln(t.database, t.version, t.dirty, t.drop)
	for _, object := range t.apply {
		key += object.Checksum()
	}
	for _, name := range t.tables.names() {
		key += t.tables[name].Unreplicated().String()
	}
	var err error
	if _, done := r[key]; !done {
		r[key], err = t.rehearse(ctx, !isProven)
	}
	t.future = r[key]
	return err
}

// rehearse makes the change on empty copies of all that it can affect. If it
// has migrations, it returns the tables as they leave them.
func (t *target) rehearse(ctx context.Context, withObjects bool) (catalog, error) {
	objects, err := t.futureObjects(ctx)
	if err != nil {
		return nil, err
	}
	needed := t.affected(objects)
	stage, err := scratch.New(ctx, t.node, rehearsalLifetime)
	if err != nil {
		return nil, err
	}
	defer stage.Drop(ctx)

	if err := t.rehearseMigrations(ctx, stage, objects, needed); err != nil {
		return nil, err
	}
	for _, object := range objects {
		if withObjects && needed[object.Name] && len(t.refusals) == 0 {
			if err := t.rehearseObject(ctx, stage, object); err != nil {
				return nil, err
			}
		}
	}
	if len(t.migrations) == 0 {
		return nil, nil
	}
	staged, err := readTables(ctx, t.node, stage.Name)
	future := maps.Clone(t.tables)
	for name := range t.stored {
		future[name] = staged[name].Requalify(stage.Name, t.database)
	}
	return future, err
}

// futureObjects lists all that stores nothing, as it will be after the run:
// from the files if it changes, otherwise from the server, whoever made it.
func (t *target) futureObjects(ctx context.Context) (sqlfiles.Objects, error) {
	objects := t.objects.Where(func(o sqlfiles.Object) bool {
		_, changes := t.apply.Find(o.Name)
		return changes || o.Kind == sqltext.Function
	})
	for _, name := range t.tables.names() {
		object := t.liveObject(name)
		_, replaced := objects.Find(name)
		isTable := object.Kind == sqltext.Table || t.records[name].Kind == kindStored
		if !replaced && !isTable && !slices.Contains(t.drop, name) {
			objects = append(objects, object)
		}
	}
	if len(t.migrations) > 0 && t.version > 0 {
		elsewhere, err := readCatalog(ctx, t.node, `
			SELECT concat(database, '.', name) AS name, create_table_query AS definition FROM system.tables
			WHERE database NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA', $1, $2) AND NOT startsWith(database, $3)
			  AND engine IN ('View', 'MaterializedView') AND position(create_table_query, $1) > 0`, t.database, t.node.Front, scratch.Prefix)
		if err != nil {
			return nil, err
		}
		for _, name := range elsewhere.names() {
			view := elsewhere[name]
			objects = append(objects, sqlfiles.Object{File: sqlfiles.File{Path: name, SQL: view}, Kind: view.Header().Kind, Name: name, Mentions: view.Mentions(t.database)})
		}
	}
	return objects.Sorted()
}

// affected names what changes, all that uses it, and all that those need.
func (t *target) affected(objects sqlfiles.Objects) map[string]bool {
	names := map[string]bool{}
	for _, name := range t.drop {
		names[name] = true
	}
	for _, object := range t.apply {
		names[object.Name] = true
	}
	for _, m := range t.migrations {
		for _, name := range tablesOf(m.SQL, t.database) {
			names[name] = true
		}
	}
	for _, object := range objects {
		if object.Uses(names) {
			names[object.Name] = true
		}
	}
	for _, object := range slices.Backward(objects) {
		if names[object.Name] {
			for _, name := range object.Mentions {
				names[name] = true
			}
		}
	}
	for _, m := range t.migrations {
		for _, name := range m.SQL.Mentions(t.database) {
			names[name] = true
		}
	}
	for name := range t.stored {
		names[name] = true
	}
	return names
}

func (t *target) rehearseMigrations(ctx context.Context, stage *scratch.Database, objects sqlfiles.Objects, needed map[string]bool) error {
	tables := maps.Clone(t.tables)
	for _, text := range bookkeeping {
		tables[sqltext.Of(text).Header().Name] = sqltext.Of(text)
	}
	for _, name := range tables.names() {
		if _, isObject := objects.Find(name); needed[name] && !isObject && !slices.Contains(t.drop, name) {
			if err := stage.Create(ctx, tables[name]); err != nil {
				return fmt.Errorf("copy %s for the rehearsal: %w", name, explain(err))
			}
		}
	}
	for _, m := range t.migrations {
		if err := stage.Migrate(ctx, m.SQL); err != nil {
			return t.refuseIfSQL(m.Path, err)
		}
	}
	return nil
}

// refuseIfSQL tells the server's verdict on a statement from a failure to ask it.
func (t *target) refuseIfSQL(what string, err error) error {
	if database.Code(err) == 0 {
		return err
	}
	// The rest is the whole query, functions inlined.
	cause, _, _ := strings.Cut(explain(err).Error(), " in scope ")
	t.refuse("%s: %s", what, cause)
	return nil
}

func (t *target) rehearseObject(ctx context.Context, stage *scratch.Database, object sqlfiles.Object) error {
	if _, changes := t.apply.Find(object.Name); changes || object.Kind == sqltext.Function {
		err := stage.Create(ctx, object.SQL)
		if err == nil && object.SQL.ReadsOwnServer() {
			err = stage.Explain(stage.Conn.Exec(ctx, reloadDictionary(object.Name)))
		}
		if r := t.records[object.Name]; r.State == applied && r.Checksum == object.Checksum() && !isRefusedLogin(err) {
			return t.refuseIfSQL(object.Path+needsRemoved, err)
		}
		return t.refuseIfSQL(object.Path, err)
	}
	err := t.rehearseUnchanged(ctx, stage, object)
	if err == nil || database.Code(err) != 0 && t.isBrokenAlready(ctx, object) {
		return nil
	}
	what := object.Name + " (not made by skyhouse)"
	if r := t.records[object.Name]; r.isOurs() {
		what = r.File
	}
	return t.refuseIfSQL(what+needsRemoved, err)
}

// rehearseUnchanged checks that a live object would still work.
func (t *target) rehearseUnchanged(ctx context.Context, stage *scratch.Database, object sqlfiles.Object) error {
	name := database.Identifier(object.Name)
	if object.Kind == sqltext.Dictionary {
		if err := stage.Create(ctx, object.SQL); err != nil || !object.SQL.ReadsOwnServer() {
			return err
		}
		return stage.Explain(stage.Conn.Exec(ctx, reloadDictionary(object.Name)))
	}
	targetDatabase, table := object.SQL.Target()
	readsElsewhere := slices.ContainsFunc(object.Mentions, func(name string) bool { return strings.Contains(name, ".") })
	if targetDatabase != t.database {
		return stage.Create(ctx, sqltext.Of("CREATE VIEW "+name+" AS "+object.SQL.Query()))
	}
	// A copy must not attach itself to a live table in another database.
	refresh := ""
	if object.SQL.Schedule() != "" || readsElsewhere {
		refresh = " REFRESH EVERY 1 YEAR APPEND"
	}
	return stage.Create(ctx, sqltext.Of("CREATE MATERIALIZED VIEW "+name+refresh+" TO "+database.Identifier(table)+" AS "+object.SQL.Query()))
}

// isBrokenAlready keeps a DBA's forgotten view from blocking every change.
func (t *target) isBrokenAlready(ctx context.Context, object sqlfiles.Object) bool {
	if object.Kind == sqltext.Dictionary {
		return database.Code(t.conn.Exec(ctx, reloadDictionary(object.Name))) != 0
	}
	return database.Code(t.conn.Exec(ctx, "DESCRIBE ("+object.SQL.Query()+")")) != 0
}
