package incident

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skyhouse/tests/harness"
)

// example is an sql block of a page, and the text block right below it, if there is one.
type example struct{ sql, result string }

var (
	exampleBlocks = regexp.MustCompile("(?s)```sql\n(.*?)```(?:\\s*```text\n(.*?)```)?")
	tableBorders  = regexp.MustCompile(`[\s─│┌┐└┘┬┴]+`)
)

func examples(t *testing.T, page string) []example {
	text, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", "how-to", page))
	harness.Must(t, err)
	var found []example
	for _, match := range exampleBlocks.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
		found = append(found, example{match[1], match[2]})
	}
	if len(found) == 0 {
		t.Fatalf("%s has no SQL", page)
	}
	return found
}

// runExamples wants every query to give rows, and those that the page shows.
func runExamples(t *testing.T, db *harness.Database, examples []example) {
	for _, e := range examples {
		for statement := range strings.SplitSeq(strings.TrimSuffix(e.sql, ";\n"), ";\n") {
			if e.result == "" {
				if db.Text(t, statement) == "" && strings.HasPrefix(strings.TrimSpace(statement), "SELECT") {
					t.Errorf("no rows:\n%s", statement)
				}
				continue
			}
			got := db.Text(t, statement+"\nFORMAT PrettyCompactNoEscapesMonoBlock SETTINGS output_format_pretty_row_numbers = 0")
			if !cmp.Equal(tableBorders.Split(e.result, -1), tableBorders.Split(got, -1)) {
				t.Errorf("%s\nthe page shows:\n%s\nthe query gives:\n%s", statement, e.result, got)
			}
		}
	}
}
