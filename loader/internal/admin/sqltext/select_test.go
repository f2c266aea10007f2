package sqltext

import (
	"slices"
	"testing"
)

func TestReadingFrom(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT t.a FROM db.t":                          "SELECT t.a FROM (Q) AS `t`",
		"SELECT s.a FROM db.t AS s ARRAY JOIN b":        "SELECT s.a FROM (Q) AS s ARRAY JOIN b",
		"SELECT db.t.a FROM (SELECT * FROM db.`t`)":     "SELECT `t`.a FROM (SELECT * FROM (Q) AS `t`)",
		"SELECT 'FROM db.t' FROM db.t2 JOIN other.t":    "SELECT 'FROM db.t' FROM db.t2 JOIN other.t",
		"SELECT a FROM db.t WHERE a IN (SELECT 1 AS t)": "SELECT a FROM (Q) AS `t` WHERE a IN (SELECT 1 AS t)",
	} {
		if got := Of(query).ReadingFrom("db", "t", "Q").String(); got != want {
			t.Errorf("%s\ngave %s\nwant %s", query, got, want)
		}
	}
}

func TestExpiries(t *testing.T) {
	for definition, want := range map[string][]string{
		"(`d` Date) ENGINE = MergeTree ORDER BY d":                                                   nil,
		"(`d` Date) ENGINE = MergeTree ORDER BY d TTL d + 7 TO VOLUME 'cold', d + 30 SETTINGS a = 1": {"d + 30"},
		"(`d` Date) ENGINE = MergeTree ORDER BY d TTL d + 1 RECOMPRESS CODEC(LZ4), d + 2 WHERE x":    {"d + 2"},
		"(`d` Date) ENGINE = MergeTree ORDER BY d TTL d + 3 GROUP BY d, x SET y = sum(y), z = 1":     {"d + 3"},
		"(`used` String COMMENT 'TTL' TTL d + 4, `unused` String TTL d + 5) ENGINE = MergeTree":      {"d + 4"},
	} {
		got := Of("CREATE TABLE t " + definition).Expiries(func(column string) bool { return column == "used" })
		if !slices.Equal(got, want) {
			t.Errorf("%s\ngave %q, want %q", definition, got, want)
		}
	}
}
