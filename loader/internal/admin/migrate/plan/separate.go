package plan

import (
	"maps"
	"slices"

	"skyhouse/loader/internal/admin/migrate/snapshot"
	"skyhouse/loader/internal/admin/sqlfiles"
)

// separateHistories moves a DBA's migrations out of schema_migrations, where the first release, or the stock
// golang-migrate on one folder, counted them with ours. The rest of the plan sees the database as it is afterwards.
// The steps can be cut short anywhere: the old records go last, and while one is left they are planned again.
func (s *scope) separateHistories() []Step {
	shared := s.Versions[sqlfiles.BuiltInSeries]
	misplaced := s.misplacedRecords(shared)
	if len(misplaced) == 0 {
		return nil
	}
	after := *s.Database
	after.Records, after.Versions = maps.Clone(s.Records), maps.Clone(s.Versions)
	var moved, gone []snapshot.Record
	for _, r := range misplaced {
		version := sqlfiles.BuiltInSeries.Version(r.Name)
		if at := after.Versions[sqlfiles.OwnSeries]; version <= shared.Number && version > at.Number {
			after.Versions[sqlfiles.OwnSeries] = snapshot.Version{Number: version, Dirty: shared.Dirty && version == shared.Number}
		}
		delete(after.Records, r.Name)
		old := r
		old.State, r.Name = snapshot.Removed, sqlfiles.OwnSeries.Name(version)
		after.Records[r.Name], moved, gone = r, append(moved, r), append(gone, old)
	}
	// Ours have run up to the first that cannot have. One without a record has, if the first release had it.
	var ours snapshot.Version
	for _, m := range s.Tree.In(sqlfiles.BuiltInSeries) {
		_, taken := after.Records[sqlfiles.OwnSeries.Name(m.Version)]
		if m.Version > shared.Number || !after.Records[m.Name()].IsOurs() && (taken || m.Version > sqlfiles.LastShared) {
			break
		}
		ours = snapshot.Version{Number: m.Version, Dirty: shared.Dirty && m.Version == shared.Number}
	}
	after.Versions[sqlfiles.BuiltInSeries] = ours
	s.Database = &after
	own := after.Versions[sqlfiles.OwnSeries]
	s.note("your migrations move to a version table of their own, %s, at version %d", sqlfiles.OwnSeries, own.Number)
	return []Step{
		s.step("", writeRecords(slices.Concat(misplaced, moved))),
		s.step("", writeVersion(sqlfiles.OwnSeries, own.Number, own.Dirty)),
		s.step("", writeVersion(sqlfiles.BuiltInSeries, ours.Number, ours.Dirty)),
		s.step("", writeRecords(gone)),
	}
}

// misplacedRecords returns the migrations that schema_migrations counts and that are not built in.
func (s *scope) misplacedRecords(shared snapshot.Version) (misplaced []snapshot.Record) {
	own := s.Tree.In(sqlfiles.OwnSeries)
	for _, r := range s.SortedRecords() {
		isBuiltIn := slices.ContainsFunc(s.Tree.In(sqlfiles.BuiltInSeries), func(m sqlfiles.Migration) bool { return m.Up.Path == r.File })
		if r.Kind == snapshot.KindMigration && r.IsOurs() && sqlfiles.BuiltInSeries.Version(r.Name) > 0 && r.Origin != sqlfiles.BuiltIn && !isBuiltIn && len(own) > 0 {
			misplaced = append(misplaced, r)
		}
	}
	// golang-migrate leaves no records. The number that it reached is theirs if they numbered above ours, and have not counted it apart.
	if len(own) == 0 || own[0].Version <= sqlfiles.LastShared || !s.Tree.Has(sqlfiles.OwnSeries, shared.Number) ||
		s.Records[sqlfiles.BuiltInSeries.Name(shared.Number)].IsOurs() || s.Versions[sqlfiles.OwnSeries].Number >= shared.Number {
		return misplaced
	}
	for _, m := range own {
		if name := sqlfiles.BuiltInSeries.Name(m.Version); m.Version <= shared.Number && !s.Records[name].IsOurs() {
			misplaced = append(misplaced, s.newRecord(name, snapshot.KindMigration, m.Up))
		}
	}
	return misplaced
}
