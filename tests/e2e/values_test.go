package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// Every generated value holds one of these.
const wordMark, numberMark = "zqzq", "7171"

// A spelling writes a text as a value.
type spelling func(text string) string

func doubling(opening, quote string) spelling {
	return func(text string) string {
		return opening + quote + strings.ReplaceAll(text, quote, quote+quote) + quote
	}
}

func escaping(opening, quote string) spelling {
	return func(text string) string {
		return opening + quote + strings.NewReplacer(`\`, `\\`, quote, `\`+quote).Replace(text) + quote
	}
}

func between(opening, closing string) spelling {
	return func(text string) string { return opening + text + closing }
}

func bare(value string) spelling { return func(string) string { return value } }

type dialect struct {
	dbType    string
	spellings []spelling
	comments  []spelling
	// forms differ in structure. Each ~ is a value, and each ^ a place for a comment.
	forms []string
}

var (
	sqlForms = []string{
		"SELECT ^a FROM t WHERE b = ~ ^AND c IN (~, ~) LIMIT 5",
		"SELECT ^a FROM t WHERE b = ~ ^AND d IN (~,~,~) LIMIT 5",
		"INSERT ^INTO t (a, b) VALUES (~, ~), (~, lower(~))^",
		"UPDATE t SET a=~,b=~ ^WHERE c LIKE ~",
		"UPDATE u SET a=~,b=~ ^WHERE c LIKE ~",
		"SELECT CASE WHEN a > ~ THEN ~ ELSE ~ END ^FROM t",
		"{call p(~, ~)}",
	}
	numbers = []spelling{bare("7171"), bare("-1.7171e+3"), bare("0x7171AB"), bare("1_7171"), bare(".7171"), bare("ab7171cd-aaaa-4bbb-8ccc-0d1e2f3a4b5c")}
	oneLine = func(opening string) spelling {
		return func(text string) string { return opening + strings.ReplaceAll(text, "\n", " ") + "\n" }
	}
	block    = func(text string) string { return "/* " + strings.NewReplacer("/*", "", "*/", "").Replace(text) + " */" }
	dialects = []dialect{
		{"Mysql", []spelling{escaping("", "'"), escaping("", `"`), escaping("_utf8mb4", "'")}, []spelling{block, oneLine("-- "), oneLine("# ")}, sqlForms},
		{"PostgreSQL", []spelling{doubling("", "'"), doubling("U&", "'"), escaping("E", "'"), between("$$", " $$"), between("$t$", "$t$")}, []spelling{block, oneLine("--")}, sqlForms},
		{"Oracle", []spelling{doubling("", "'"), doubling("N", "'"), between("q'{", "}'"), between("nQ'!", "!'")}, []spelling{block, oneLine("--")}, sqlForms},
		{"Mssql", []spelling{doubling("", "'"), doubling("N", "'")}, []spelling{block, oneLine("--")}, sqlForms},
		{"ClickHouse", []spelling{escaping("", "'"), between("$h$", "$h$")}, []spelling{block, oneLine("--"), oneLine("# ")}, sqlForms},
		{"cassandra", []spelling{doubling("", "'"), between("$$", " $$")}, []spelling{block, oneLine("//")}, sqlForms},
		{"Spanner", []spelling{escaping("", "'"), escaping("b", `"`), between(`"""<`, `>"""`), between("r\x27\x27\x27<", ">\x27\x27\x27")}, []spelling{block, oneLine("# ")}, nil},
		{"Neo4j", []spelling{escaping("", "'"), escaping("", `"`)}, []spelling{block, oneLine("//")}, []string{
			"MATCH (p:Person {a: ~})--(q) ^WHERE q.b IN [~, ~] RETURN p", "MATCH (p:Pet {a: ~})--(q) ^WHERE q.b IN [~, ~] RETURN p",
		}},
		{"MongoDB", []spelling{escaping("", `"`), escaping("", "'")}, nil, []string{
			`{"find": "a", "filter": {"x": ~, "y": {"$in": [~, ~]}}}`, `{"find": "b", "filter": {"x": ~, "y": {"$in": [~, ~]}}}`,
			`db.a.updateOne({count: ~}, {$set: {y: ObjectId(~)}})`,
		}},
		{"Elasticsearch", []spelling{escaping("", `"`)}, nil, []string{
			`{"query": {"match": {"a": ~}}, "from": ~}`, `index {[people][_doc][zqzq], source[{"a":~}]}`,
		}},
		{"Redis", []spelling{between("", ""), escaping("", `"`)}, nil, []string{"SET ~ ~", "AUTH ~", "CONFIG SET ~ ~"}},
	}
	hardPieces = []string{"'", `"`, `\`, "`", "--", "/*", "*/", "#", "$", "[", "]", "(", ")", ",", ":", "\n", " ", "é", "?", ";"}
)

// statement fills a form with values and comments full of the characters that could end them early.
func (d dialect) statement(random *rand.Rand, form string) string {
	written := func(spellings []spelling) string {
		text := wordMark
		for range random.IntN(4) {
			text += hardPieces[random.IntN(len(hardPieces))] + wordMark
		}
		if random.IntN(3) == 0 {
			text += hardPieces[random.IntN(len(hardPieces))]
		}
		return spellings[random.IntN(len(spellings))](text)
	}
	var statement strings.Builder
	for _, c := range form {
		switch {
		case c == '~' && random.IntN(4) == 0:
			statement.WriteString(written(numbers))
		case c == '~':
			statement.WriteString(written(d.spellings))
		case c == '^' && random.IntN(2) == 0:
			statement.WriteString(written(d.comments))
		case c != '^':
			statement.WriteRune(c)
		}
	}
	return statement.String()
}

// Each statement is sent whole with its type, cut at some place, and with the type "sql".
func checkNoValueSurvives(t *testing.T, db *harness.Database) {
	random := rand.New(rand.NewPCG(1, 2))
	var segments []*traffic.Segment
	forms := 0
	for _, d := range dialects {
		forms += len(d.forms)
		for i := range 400 {
			form, trace := sqlForms[i%len(sqlForms)], "marked, unsure"
			if d.forms != nil {
				form = d.forms[i%len(d.forms)]
				trace = fmt.Sprintf("marked, whole %s: %s", d.dbType, form)
			}
			whole := d.statement(random, form)
			letters := []rune(whole)
			cut := string(letters[:random.IntN(len(letters))]) + "..."
			segments = append(segments, databaseCall(trace, d.dbType, 0, whole), databaseCall("marked, cut", d.dbType, 0, cut))
			if d.dbType != "Redis" { // Its SET is a keyword of SQL.
				segments = append(segments, databaseCall("marked, untyped", "sql", 0, whole))
			}
		}
	}
	db.Load(t, segments...)

	// A UUID that is cut inside its first group reads as a name.
	for _, leak := range db.Rows(t, `
		SELECT db_type, sql_statement, skyhouse_tag(JSONExtract(spans, 2, 'tags', 'Array(Tuple(key String, value String))'), 'db.statement')
		FROM dwd_trace_sql JOIN dwd_trace_segment USING segment_id
		WHERE trace_id LIKE 'marked%' AND multiSearchAny(replaceRegexpOne(sql_statement, 'ab7171[a-d-]*[.]*$', ''), [?, ?])
		ORDER BY length(sql_statement) LIMIT 10`, wordMark, numberMark) {
		t.Errorf("%s keeps a value in %q, of %q", leak[0], leak[1], leak[2])
	}
	// Spaces are left out, since a comment becomes one.
	const whole = "SELECT DISTINCT trace_id, db_type, replaceAll(sql_statement, ' ', '') AS text FROM dwd_trace_sql WHERE trace_id LIKE 'marked, whole%'"
	for _, split := range db.Rows(t, "SELECT trace_id, toString(groupArray(3)(text)) FROM ("+whole+") GROUP BY trace_id HAVING count() > 1") {
		t.Errorf("%s has several texts: %s", split[0], split[1])
	}
	if distinct := db.Scalar(t, "SELECT uniqExact(db_type, text) FROM ("+whole+")"); distinct != fmt.Sprint(forms) {
		t.Errorf("%d forms gave %s texts", forms, distinct)
	}
}
