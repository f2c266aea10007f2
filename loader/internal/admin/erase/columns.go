package erase

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"skyhouse/loader/internal/admin/catalog"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

// mayHoldText matches the types in which a value can hide.
var mayHoldText = regexp.MustCompile(`String|JSON|Dynamic|Object`)

// splitType takes Map(K, V) apart into Map and its arguments.
func splitType(name string) (outer string, arguments []string) {
	outer, rest, _ := strings.Cut(name, "(")
	return outer, sqltext.List(strings.TrimSuffix(rest, ")"))
}

// masked returns the expression for a value of some type with every text in it passed through a SQL function. It is false for a type that cannot be rewritten.
func masked(masker, value, typeName string, depth int) (expression string, ok bool) {
	outer, arguments := splitType(typeName)
	item := fmt.Sprint("_item", depth)
	switch {
	case masker == "" || !mayHoldText.MatchString(typeName) || strings.HasPrefix(outer, "Enum"):
		return value, true
	case outer == "String":
		return fmt.Sprintf("%s(CAST(%s AS String), _masks)", masker, value), true
	case outer == "FixedString":
		inner, _ := masked(masker, value, "String", depth)
		return fmt.Sprintf("left(%s, %s)", inner, arguments[0]), true
	case outer == "LowCardinality", outer == "SimpleAggregateFunction":
		return masked(masker, value, arguments[len(arguments)-1], depth)
	case outer == "Nullable":
		inner, ok := masked(masker, "assumeNotNull("+value+")", arguments[0], depth)
		return fmt.Sprintf("if(%s IS NULL, NULL, %s)", value, inner), ok
	case outer == "Array":
		inner, ok := masked(masker, item, arguments[0], depth+1)
		return fmt.Sprintf("arrayMap(%s -> %s, %s)", item, inner, value), ok
	case outer == "Map":
		key, keyOK := masked(masker, item+"_key", arguments[0], depth+1)
		inner, ok := masked(masker, item, arguments[1], depth+1)
		if isText(arguments[0]) && isText(arguments[1]) {
			inner = maskedTag(item+"_key", item)
		}
		return fmt.Sprintf("mapApply((%[1]s_key, %[1]s) -> (%s, %s), %s)", item, key, inner, value), ok && keyOK
	case outer == "Tuple":
		elements := make([]string, len(arguments))
		for i, element := range arguments {
			if elements[i], ok = masked(masker, fmt.Sprintf("tupleElement(%s, %d)", value, i+1), elementName.ReplaceAllString(element, ""), depth); !ok {
				return value, false
			}
		}
		// A pair of texts is a name and its value, such as a label of a meter.
		if len(arguments) == 2 && isText(elementName.ReplaceAllString(arguments[0], "")) && isText(elementName.ReplaceAllString(arguments[1], "")) {
			elements[1] = maskedTag("tupleElement("+value+", 1)", "tupleElement("+value+", 2)")
		}
		return "tuple(" + strings.Join(elements, ", ") + ")", true
	}
	return value, false
}

var elementName = regexp.MustCompile("^(\\w+|`[^`]*`) ")

func isText(typeName string) bool {
	return typeName == "String" || typeName == "LowCardinality(String)"
}

func maskedTag(key, value string) string {
	return fmt.Sprintf("skyhouse_mask_tag(CAST(%s AS String), CAST(%s AS String), _masks)", key, value)
}

// A table is one that stores rows on a node.
type table struct {
	catalog.Table
	// maskers holds what skyhouse_masker_of says of each column.
	maskers map[string]string
}

func (t table) has(name, typePrefix string) bool {
	return slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return c.Name == name && strings.HasPrefix(c.Type, typePrefix) })
}

// mayBeKey reports whether a column can keep two rows from being merged. Any column can if a key is materialized from others.
func (t table) mayBeKey(c catalog.Column) bool {
	return slices.ContainsFunc(t.Columns, func(key catalog.Column) bool {
		return (key.InSortingKey || key.InPartitionKey) && (key.Name == c.Name || key.DefaultKind == "MATERIALIZED")
	})
}

// version is the expression by which a ReplacingMergeTree tells the newer of two rows.
func (t table) version() string {
	if _, arguments := sqltext.Of(t.Definition).Unreplicated().Engine(); len(arguments) > 0 {
		return arguments[0]
	}
	return "0"
}

// rewritten is a column of the row "stored", masked and of its own type.
func (t table) rewritten(c catalog.Column) (expression string, ok bool) {
	value := "stored." + database.Identifier(c.Name)
	expression, ok = masked(t.maskers[c.Name], value, c.Type, 0)
	if c.Name == "value" && isText(c.Type) && t.has("key", "") {
		expression = maskedTag("stored.key", value)
	}
	if expression == value || !ok {
		return value, ok
	}
	return "CAST(" + expression + ", " + database.Literal(c.Type) + ")", true
}

// holdsValue is the condition that a column has something to mask, or "" if it never has.
func (t table) holdsValue(c catalog.Column) string {
	value := "stored." + database.Identifier(c.Name)
	switch expression, ok := t.rewritten(c); {
	case c.DefaultKind == "ALIAS" || c.DefaultKind == "EPHEMERAL":
	case !ok:
		return fmt.Sprintf("skyhouse_mask_cell(%[1]s, _masks) != %[1]s", "toValidUTF8(ifNull(toString("+value+"), ''))")
	case expression != value:
		return "ifNull(toString(" + expression + ") != toString(" + value + "), false)"
	}
	return ""
}

// mayHoldValue is the condition that a column has the hint of the value.
func mayHoldValue(c catalog.Column) string {
	return fmt.Sprintf(`skyhouse_has_hint(CAST(ifNull(toString(stored.%s), '') AS String), _masks)`, database.Identifier(c.Name))
}

// rewrites reports whether a column holds the value and can be masked.
func (f finding) rewrites(c catalog.Column) bool {
	return slices.ContainsFunc(f.places, func(p Place) bool { return p.Column == c.Name && p.Obstacle == "" })
}

// followingSource works a text out anew where its default took it from a column that is rewritten. A rule on a tag could not know it by its value.
func (f finding) followingSource(c catalog.Column, otherwise string) string {
	for _, source := range f.Columns {
		if masked, _ := f.rewritten(source); f.rewrites(source) && f.KeepsRows() && isText(c.Type) && sqltext.Of(c.Default).HasName(source.Name) {
			return fmt.Sprintf("if(stored.%s = (%s), arrayMap(%s -> %[2]s, [%[4]s])[1], %[5]s)", database.Identifier(c.Name), c.Default, database.Identifier(source.Name), masked, otherwise)
		}
	}
	return otherwise
}

// copyStatement copies rows into another table, with the columns of the finding masked. Materialized columns are worked out anew.
func (f finding) copyStatement(into, with, where string) string {
	var names, inner, outer []string
	keys := []string{"tuple()"} // A table may have no key. Then only HAVING keeps an empty copy from making a row.
	sums := false
	for _, c := range f.Columns {
		if c.DefaultKind != "" && c.DefaultKind != "DEFAULT" {
			continue
		}
		expression := "stored." + database.Identifier(c.Name)
		if f.rewrites(c) {
			expression, _ = f.rewritten(c)
		}
		expression = f.followingSource(c, expression)
		alias := fmt.Sprint("_column", len(names))
		names, inner = append(names, database.Identifier(c.Name)), append(inner, expression+" AS "+alias)
		switch kind, arguments := splitType(c.Type); {
		case kind == "SimpleAggregateFunction":
			outer, sums = append(outer, arguments[0]+"("+alias+")"), true
		case kind == "AggregateFunction":
			function, _, _ := strings.Cut(arguments[0], "(")
			outer, sums = append(outer, function+"MergeState"+arguments[0][len(function):]+"("+alias+")"), true
		case f.mayBeKey(c):
			outer, keys = append(outer, alias), append(keys, alias)
		default:
			// In a tuple, or argMax would pass over a NULL.
			outer = append(outer, "argMax(tuple("+alias+"), _version).1")
		}
	}
	insert := fmt.Sprintf("INSERT INTO %s (%s) %s", into, strings.Join(names, ", "), with)
	// Of two rows whose keys become equal, such a table would keep one. So they are added up, and the newer one gives the other columns.
	if sums && strings.HasSuffix(f.Engine, "ReplacingMergeTree") {
		return fmt.Sprintf("%s SELECT %s FROM (SELECT %s, %s AS _version FROM %s AS stored FINAL WHERE %s) GROUP BY %s HAVING count() > 0",
			insert, strings.Join(outer, ", "), strings.Join(inner, ", "), f.version(), f.ID(), where, strings.Join(keys, ", "))
	}
	return fmt.Sprintf("%s SELECT %s FROM %s AS stored WHERE %s", insert, strings.Join(inner, ", "), f.ID(), where)
}
