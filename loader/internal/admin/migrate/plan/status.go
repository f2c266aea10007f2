package migrate

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"skyhouse/loader/internal/admin/sqlfiles"
)

// NodeStatus is how one node differs from the tree.
type NodeStatus struct {
	Address        string
	Shard, Replica int
	Down           error // If set, the rest is unknown.
	Version        int64
	Dirty          bool
	Paused         bool // A run that did not end has left the loaders paused.
	Publishes      bool
	Differences    []Difference
}

// Difference is something that `up` would apply, or that was changed behind its back.
type Difference struct {
	State  string // pending, failed, edited, missing or drift.
	Name   string // A file or an object.
	Detail string
}

// Status compares every node with the tree. It changes nothing and takes no lock.
func (m *Migrator) Status(ctx context.Context) ([]NodeStatus, error) {
	s, err := m.survey(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range s.fronts {
		if err := s.wantFront(t); err != nil {
			return nil, err
		}
	}
	var statuses []NodeStatus
	for _, node := range m.Nodes.All {
		status := NodeStatus{Address: node.Address, Shard: node.Shard, Replica: node.Replica, Down: node.Down}
		for _, t := range slices.Concat(s.locals, s.fronts) {
			if t.node != node {
				continue
			}
			if !t.isFront() {
				status.Version, status.Dirty, status.Paused = t.version, t.dirty, t.paused
				status.Differences = t.migrationDifferences()
			}
			status.Publishes = status.Publishes || s.publishes(t) && !t.publishingSince().IsZero()
			status.Differences = appendNew(status.Differences, t.objectDifferences()...)
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func (t *target) migrationDifferences() []Difference {
	var found []Difference
	for _, m := range t.Tree.Migrations {
		switch r := t.records[migrationName(m.Version)]; {
		case m.Version == t.version && t.dirty:
			found = append(found, Difference{"failed", m.Up.Path, "began and is not known to have ended"})
		case m.Version > t.version:
			found = append(found, Difference{"pending", m.Up.Path, "not applied"})
		case !r.isOurs() && t.recordedAfter(m.Version):
			found = append(found, Difference{"pending", m.Up.Path, "numbered below migrations that have run"})
		case r.State == applied && !m.Up.Matches(r.Checksum):
			found = append(found, Difference{"edited", m.Up.Path, "differs from what was applied from " + describeOrigin(r)})
		}
	}
	for _, r := range t.sortedRecords() {
		if number, _ := strconv.ParseInt(r.Name, 10, 64); r.Kind == kindMigration && r.isOurs() && number <= t.version && !t.Tree.Has(number) {
			found = append(found, t.missing(r))
		}
	}
	return found
}

func (t *target) missing(r record) Difference {
	return Difference{"missing", r.File, fmt.Sprintf("applied from %s, and not in %s", describeOrigin(r), t.Tree.Origin)}
}

func (t *target) objectDifferences() []Difference {
	var found []Difference
	for _, object := range t.objects {
		if detail := t.whyPending(object); detail != "" {
			found = append(found, Difference{"pending", object.Path, detail})
		}
	}
	for _, r := range t.sortedRecords() {
		if r.Kind == kindMigration || !r.isOurs() {
			continue
		}
		name := t.database + "." + r.Name
		if r.Kind == kindFunction {
			name = r.Name
		}
		switch _, wanted := t.objects.Find(r.Name); {
		case wanted || !r.isObject() || t.skipped[r.Name]:
		case t.elsewhere[r.Name]:
			found = append(found, Difference{"pending", r.File, "now runs on another node, and is to be dropped here"})
		default:
			found = append(found, t.missing(r))
		}
		if drift := t.drift(r.Name); len(drift) > 0 {
			found = append(found, Difference{"drift", name, describeDrift(drift) + " on the server"})
		}
		if schedule := t.ownSchedule(r.Name); schedule != "" {
			found = append(found, Difference{"drift", name, "runs " + schedule + ", which up keeps"})
		}
	}
	return found
}

func (t *target) whyPending(object sqlfiles.Object) string {
	switch r := t.records[object.Name]; {
	case !r.isOurs():
		return "not applied"
	case r.State == applying:
		return "a run began to change it and has not ended"
	case r.Checksum != object.Checksum():
		return "differs from what was applied from " + describeOrigin(r)
	}
	return ""
}
