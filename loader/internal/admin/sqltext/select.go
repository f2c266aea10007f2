package sqltext

import (
	"slices"

	"skyhouse/loader/internal/common/database"
)

// ReadingFrom makes a query, as the server gives it back, read a subquery in place of a table.
func (s Statement) ReadingFrom(databaseName, table, subquery string) Statement {
	// Backwards, so that each edit leaves the tokens before it in place.
	for i := len(s.tokens) - 3; i >= 0; i-- {
		if !s.token(i).isName() || s.token(i).value != databaseName || !s.at(i+1, ".") || s.token(i+2).value != table {
			continue
		}
		switch {
		case s.at(i+3, "."): // A column, qualified in full.
			s = s.splice(i, i+3, database.Identifier(table))
		case s.at(i+3, "AS"):
			s = s.splice(i, i+3, "("+subquery+")")
		case s.namesObject(i):
			s = s.splice(i, i+3, "("+subquery+") AS "+database.Identifier(table))
		}
	}
	return s
}

// HasName reports whether a word or a quoted name occurs anywhere in the statement.
func (s Statement) HasName(name string) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.isName() && t.value == name })
}

// HasParameters reports whether a view takes any, written as {name:Type}.
func (s Statement) HasParameters() bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.kind == symbol && t.value == "{" })
}

// Expiries returns the TTL expressions of a CREATE TABLE at which data is lost, and
// not just moved: those of the table, and those of the columns for which matters is true.
func (s Statement) Expiries(matters func(column string) bool) []string {
	var expressions []string
	for _, text := range List(s.Clause("TTL")) {
		rule := Of(text)
		if !rule.Has("TO VOLUME", "TO DISK", "RECOMPRESS") {
			expressions = append(expressions, rule.between(0, rule.find(0, "DELETE", "WHERE", "GROUP BY")))
		}
		if rule.Has("GROUP BY") {
			break // The commas after it part its keys, not further rules.
		}
	}
	for _, text := range List(s.Columns()) {
		column := Of(text)
		if at := column.find(1, "TTL"); at < len(column.tokens) && matters(column.token(0).value) {
			expressions = append(expressions, column.between(at+1, column.find(at, "SETTINGS")))
		}
	}
	return expressions
}

// Outputs returns the names of the columns that a view selects. With a *, they are not all known.
func (s Statement) Outputs() (names []string, known bool) {
	query := Of(s.Query())
	if query.at(0, "(") {
		query = Of(query.between(1, query.closing(0)))
	}
	from := query.find(0, "SELECT") + 1
	for _, item := range List(query.between(from, query.find(from, "FROM"))) {
		column := Of(item)
		if column.StartsWith("*", "COLUMNS (") || column.Has(". *") {
			return nil, false
		}
		names = append(names, column.token(len(column.tokens)-1).value)
	}
	return names, true
}
