package sqlfiles

import (
	"slices"
	"strconv"
)

// A Series is a row of numbered migrations, named after the table that holds its version.
type Series string

// BuiltInSeries holds the migrations that come with Skyhouse.
const BuiltInSeries Series = "schema_migrations"

// AllSeries lists them in the order in which they run.
var AllSeries = []Series{BuiltInSeries}

// Name is how schema_objects knows a migration of the series.
func (s Series) Name(version int64) string { return strconv.FormatInt(version, 10) }

// Version is the reverse of Name. It is 0 for any other name.
func (s Series) Version(name string) int64 {
	version, _ := strconv.ParseInt(name, 10, 64)
	return version
}

// Migration is a numbered change to what stores data. Down.Path is empty if it cannot be undone.
type Migration struct {
	Series   Series
	Version  int64
	Up, Down File
}

// Name is how schema_objects knows it.
func (m Migration) Name() string { return m.Series.Name(m.Version) }

// In returns the migrations of a series.
func (t *Tree) In(series Series) []Migration {
	return slices.DeleteFunc(slices.Clone(t.Migrations), func(m Migration) bool { return m.Series != series })
}

// Has reports whether a series has a migration of this number.
func (t *Tree) Has(series Series, version int64) bool {
	return slices.ContainsFunc(t.Migrations, func(m Migration) bool { return m.Series == series && m.Version == version })
}
