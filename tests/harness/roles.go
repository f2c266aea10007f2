package harness

import (
	"strings"
	"testing"
)

// RoleGrantsXML gives what a shipped role may do on one node, for a user in XML: the embedded build has no roles.
func RoleGrantsXML(t testing.TB, role string, databases ...string) (xml string) {
	t.Helper()
	db := SharedClickHouse(t).Migrated(t)
	for _, statement := range db.Column(t, "SELECT statement FROM access_statements WHERE startsWith(statement, 'GRANT')") {
		grant, isOfRole := strings.CutSuffix(statement, " TO `"+db.Name+"_"+role+"`;")
		for i := 0; i < len(databases) && isOfRole; i++ {
			xml += "<query>" + strings.ReplaceAll(grant, db.Name, databases[i]) + "</query>"
		}
	}
	return "<grants>" + xml + "</grants>"
}
