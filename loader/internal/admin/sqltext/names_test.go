package sqltext

import (
	"slices"
	"testing"
)

// A rehearsal runs a migration for real unless Mentions shows that it reaches another database.
func TestMentionsFindsAllThatAStatementRemoves(t *testing.T) {
	for _, text := range []string{
		"DROP VIEW other.report",
		"DROP VIEW IF EXISTS other.report",
		"DROP TABLE IF EMPTY other.report",
		"DROP TABLE IF EXISTS ours, other.report SYNC",
		"EXCHANGE TABLES a AND b, other.report AND c",
		"RENAME TABLE a TO b, other.report TO c",
		"TRUNCATE TABLE other.report",
	} {
		if names := Of(text).Mentions("own"); !slices.Contains(names, "other.report") {
			t.Errorf("%s mentions only %q", text, names)
		}
	}
}
