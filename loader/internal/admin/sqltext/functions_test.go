package sqltext

import "testing"

func TestInline(t *testing.T) {
	functions := Functions{}
	for _, text := range []string{
		"CREATE FUNCTION twice AS x -> x * 2",
		"CREATE FUNCTION pick AS (pair, length) -> length(pair.length) + twice(length)",
		"CREATE FUNCTION one AS () -> 1",
	} {
		functions.Add(Of(text))
	}
	for text, want := range map[string]string{
		"SELECT twice(a + 1)":           "SELECT ((a + 1) * 2)",
		"SELECT twice(twice(one()))":    "SELECT (((1 * 2)) * 2)",
		"SELECT pick(t, f(1, 2))":       "SELECT (length(t.length) + (f(1, 2) * 2))",
		"SELECT 'twice(1)', twice":      "SELECT 'twice(1)', twice",
		"SELECT twice(1, 2)":            "SELECT twice(1, 2)",
		"CREATE TABLE one (twice Int8)": "CREATE TABLE one (twice Int8)",
	} {
		if got := Of(text).Inline(functions).String(); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
