package sqltext

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// harmless are the statements, other than CREATE and ALTER TABLE, that are known to lose nothing.
var harmless = []string{
	"INSERT", "SELECT", "WITH", "RENAME TABLE", "EXCHANGE TABLES", "GRANT", "REVOKE", "SYSTEM RELOAD", "SYSTEM FLUSH", "SYSTEM SYNC",
	"CREATE INDEX", "CREATE USER", "CREATE ROLE", "CREATE ROW POLICY", "CREATE SETTINGS PROFILE", "CREATE QUOTA",
}

// harmlessChanges are the commands of ALTER TABLE that lose nothing, whatever follows them.
var harmlessChanges = []string{
	"ADD COLUMN", "ADD INDEX", "ADD PROJECTION", "ADD CONSTRAINT", "ADD STATISTICS",
	"DROP INDEX", "DROP PROJECTION", "DROP CONSTRAINT", "DROP STATISTICS",
	"MATERIALIZE INDEX", "MATERIALIZE PROJECTION", "MATERIALIZE STATISTICS",
	"RENAME COLUMN", "COMMENT COLUMN", "MODIFY COMMENT", "MODIFY SETTING", "RESET SETTING", "MODIFY REFRESH", "REMOVE TTL",
	"FREEZE", "ATTACH PARTITION", "ATTACH PART",
}

// Loss says how a statement may destroy stored data, or "" if it cannot. What it does not recognise may.
// table gives the CREATE statement of a table that holds rows, or an empty one.
func (s Statement) Loss(table func(name string) Statement) string {
	switch header := s.Header(); {
	case s.IsEmpty(), s.StartsWith(harmless...) && !s.Has("PARALLEL WITH") && !s.StartsWith("INSERT INTO FUNCTION", "INSERT INTO TABLE FUNCTION"):
		return ""
	case s.StartsWith("OPTIMIZE") && !s.Has("DEDUPLICATE", "CLEANUP", "PARALLEL WITH"):
		return ""
	case header.Kind != "" && !s.Has("PARALLEL WITH") && (!s.StartsWith("CREATE OR REPLACE") || header.Database == "" && table(header.Name).IsEmpty()):
		return ""
	case s.Altered() == "" || s.Has("PARALLEL WITH"):
		return s.between(0, 2)
	}
	before := table(s.Altered())
	if s.at(3, ".") {
		before = Statement{} // It may be another database's table of that name.
	}
	for _, change := range s.changes() {
		if !change.keepsDataOf(before) {
			return change.between(0, 2)
		}
	}
	return ""
}

// changes splits an ALTER TABLE into its commands. Those that take a list keep its items.
func (s Statement) changes() (changes []Statement) {
	from := 3
	if s.at(3, ".") {
		from = 5
	}
	for _, item := range List(s.between(from, s.find(from, "SETTINGS"))) {
		change := Of(item)
		if change.at(0, "(") && change.closing(0) == len(change.tokens)-1 {
			change = Of(change.between(1, len(change.tokens)-1))
		}
		if last := len(changes) - 1; last >= 0 && changes[last].isContinuedBy(change) {
			changes[last] = Of(changes[last].text + ", " + item)
		} else {
			changes = append(changes, change)
		}
	}
	return changes
}

func (s Statement) isContinuedBy(item Statement) bool {
	switch {
	case s.StartsWith("MODIFY SETTING"):
		return item.at(1, "=")
	case s.StartsWith("RESET SETTING"):
		return len(item.tokens) == 1
	}
	return s.StartsWith("MODIFY TTL") && item.Has("+") && !item.StartsWith("ADD", "MODIFY", "UPDATE", "DELETE", "DROP", "CLEAR", "MOVE", "REPLACE", "DETACH")
}

func (s Statement) keepsDataOf(table Statement) bool {
	switch {
	case s.StartsWith(harmlessChanges...):
		return true
	case s.StartsWith("MOVE"):
		return s.Has("TO DISK", "TO VOLUME")
	case s.StartsWith("MODIFY TTL"):
		old := Retentions(table.Clause("TTL"))
		return !slices.ContainsFunc(Retentions(s.between(2, len(s.tokens))), func(rule Retention) bool { return !slices.ContainsFunc(old, rule.outlasts) })
	case s.StartsWith("MODIFY ORDER BY"): // With a shorter key, merges would fold more rows into one.
		old, key := keyOf(table.Clause("ORDER BY")), keyOf(s.between(3, len(s.tokens)))
		return !table.IsEmpty() && len(key) >= len(old) && slices.Equal(key[:len(old)], old)
	case s.StartsWith("MODIFY COLUMN IF EXISTS"):
		return Of(s.between(4, len(s.tokens))).keepsColumnOf(table)
	case s.StartsWith("MODIFY COLUMN"):
		return Of(s.between(2, len(s.tokens))).keepsColumnOf(table)
	}
	return false
}

func keyOf(text string) (columns []string) {
	if s := Of(text); s.at(0, "(") {
		text = s.between(1, s.closing(0))
	}
	for _, column := range List(text) {
		columns = append(columns, Of(column).compact())
	}
	return columns
}

// compact is the text without white space and quotes.
func (s Statement) compact() string {
	var out strings.Builder
	for _, t := range s.tokens {
		out.WriteString(t.value)
	}
	return out.String()
}

// columnType returns the type in a column's definition, or "".
func (s Statement) columnType() string {
	end := s.find(1, "DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "COMMENT", "CODEC", "STATISTICS", "TTL", "SETTINGS", "REMOVE", "MODIFY", "RESET", "FIRST", "AFTER")
	return Of(s.between(1, end)).compact()
}

func (s Statement) keepsColumnOf(table Statement) bool {
	if s.Has("TTL", "ALIAS", "EPHEMERAL") && !s.Has("REMOVE TTL") {
		return false
	}
	return s.columnType() == "" || slices.ContainsFunc(List(table.Columns()), func(column string) bool {
		return Unquote(column) == s.token(0).value && holdsAll(s.columnType(), Of(column).columnType())
	})
}

var (
	wrapper = regexp.MustCompile(`^(LowCardinality|Nullable|Array)\((.*)\)$`)
	number  = regexp.MustCompile(`^(UInt|Int|Float)(\d+)$`)
)

// holdsAll reports whether every value of the type old is one of the type wider.
func holdsAll(wider, old string) bool {
	w, o := wrapper.FindStringSubmatch(wider), wrapper.FindStringSubmatch(old)
	switch {
	case wider == old:
		return true
	case o != nil && o[1] == "LowCardinality":
		return holdsAll(wider, o[2])
	case w != nil && o != nil && w[1] == o[1]:
		return holdsAll(w[2], o[2])
	case w != nil:
		return w[1] != "Array" && holdsAll(w[2], old)
	case strings.HasPrefix(old, "Enum"):
		return wider == "String" || strings.HasPrefix(wider, strings.TrimSuffix(old, ")")+",")
	}
	if w, o = number.FindStringSubmatch(wider), number.FindStringSubmatch(old); w == nil || o == nil {
		return false
	}
	widerBits, _ := strconv.Atoi(w[2])
	oldBits, _ := strconv.Atoi(o[2])
	return widerBits > oldBits && (w[1] == o[1] || w[1] == "Int" && o[1] == "UInt")
}
