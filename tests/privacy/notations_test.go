package privacy

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func caseLines(t *testing.T, name string) (lines []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(t), "tests", "testdata", "cases", name))
	harness.Must(t, err)
	return slices.DeleteFunc(strings.Split(strings.TrimSpace(string(text)), "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
}

func wantMaskedTexts(t *testing.T, db *harness.Database) {
	t.Helper()
	var cases []string
	for _, line := range caseLines(t, "masks.txt") {
		cases = append(cases, "text", strings.ReplaceAll(line, "¶", "\n"))
	}
	wantMasked(t, db, cases...)
}

// A maskCase is the tags of a span or the text of a log, and what must and must not be stored of it.
type maskCase struct {
	Name         string
	Tags         map[string]string
	Log          string
	Hides, Keeps []string
}

func wantCases(t *testing.T, db *harness.Database, cases []maskCase) {
	t.Helper()
	db.Truncate(t)
	var segments []*traffic.Segment
	var logs []byte
	for i, c := range cases {
		if c.Log != "" {
			logs = fmt.Appendf(logs, `{"service":"%d","body":{"text":{"text":%s}}}`+"\n", i, quoted(c.Log))
			continue
		}
		segment := traffic.New(fmt.Sprint(i)).Segment()
		for key, value := range c.Tags {
			segment.Spans[0].Tags = append(segment.Spans[0].Tags, tag(key, value))
		}
		segments = append(segments, segment)
	}
	db.Load(t, segments...)
	db.MustRun(t, "load", "--type", "log", harness.WriteFile(t, "logs.jsonl", logs))
	rows := db.Rows(t, `SELECT text FROM (
		SELECT service, body AS text FROM dwd_log UNION ALL
		SELECT service, arrayStringConcat(JSONExtract(spans, 1, 'tags', 'Array(Tuple(value String))').value, ' ') FROM dwd_trace_segment
	) ORDER BY toUInt32(service)`)
	if len(rows) != len(cases) {
		t.Fatalf("%d of %d cases are stored", len(rows), len(cases))
	}
	for i, c := range cases {
		isStored := func(text string) bool { return strings.Contains(rows[i][0], text) }
		if slices.ContainsFunc(c.Hides, isStored) || slices.ContainsFunc(c.Keeps, func(text string) bool { return !isStored(text) }) {
			t.Errorf("%s: %q %q became %q", c.Name, c.Tags, c.Log, rows[i][0])
		}
	}
	db.Want(t, 0, validJSON)
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // A string has no way to fail.
	return string(encoded)
}

// A notation writes pairs of a name and a value. Its values may have the given characters besides letters and digits.
type notation struct {
	open, between, close, characters string
	pair                             func(name, value string) string
}

func plainly(format string) func(name, value string) string {
	return func(name, value string) string { return fmt.Sprintf(format, name, value) }
}

const (
	tame = "-_.+/!@#$%^*~"
	wild = tame + ` ,;:&=()[]{}<>"'\密é`
)

var notations = map[string]notation{
	"Java's lines": {"", "\n", "", tame + " ,;=", plainly("%s=[%s]")},
	"headers":      {"", "\r\n", "", tame + "=", plainly("%s: %s")},
	"prose":        {"failed, ", ", ", " and more", tame, plainly("%s: %s")},
	"properties":   {"", " ", "", tame, plainly("app.%s = %s")},
	"logfmt":       {"", "\t", "", tame + "=", plainly("%s=%s")},
	"quoted":       {"", " ", "", wild, func(name, value string) string { return name + "=" + quoted(value) }},
	"JSON":         {"{", ",", "}", wild, func(name, value string) string { return quoted(name) + ": " + quoted(value) }},
	"Python":       {"{", ", ", "}", tame + ` ,"`, plainly("'%s': '%s'")},
	"XML": {"<a>", "", "</a>", wild, func(name, value string) string {
		return "<" + name + ">" + html.EscapeString(value) + "</" + name + ">"
	}},
	"a query": {"/a?", "&", "", wild, func(name, value string) string { return name + "=" + url.QueryEscape(value) }},
	"Lombok":  {"Login(", ", ", ")", tame + ",;", plainly("%s=%s")},
	"Go":      {"{", " ", "}", tame, plainly("%s:%s")},
	"Chinese": {"登录失败，", "，", "。", tame, plainly("%s：%s")},
}

// generatedCases puts two marked secrets and three marked neighbours into each notation, and that into each wrapping that it is seen in.
func generatedCases() (cases []maskCase) {
	random := rand.New(rand.NewPCG(28, 1))
	names := []string{"password", "userPwd", "access_token", "X-Api-Key", "clientSecret", "PASSWORD", "password_confirmation", "refreshToken", "密码"}
	for _, kind := range slices.Sorted(maps.Keys(notations)) {
		n := notations[kind]
		for round := range 30 {
			secret := func() string {
				characters := []rune(n.characters)
				return "HushA" + string(characters[random.IntN(len(characters))]) + "7HushB"
			}
			name := func() string { return names[random.IntN(len(names))] }
			pairs := []string{n.pair("user", "Stay1"), n.pair(name(), secret()), n.pair("order", "Stay2"), n.pair(name(), secret()), n.pair("token_count", "Stay3")}
			random.Shuffle(len(pairs), reflect.Swapper(pairs))
			text := n.open + strings.Join(pairs, n.between) + n.close
			switch {
			case round%3 == 1 && (kind == "JSON" || kind == "quoted" || kind == "Lombok" || kind == "Java's lines"):
				text = `{"body":` + quoted(text) + `,"n":"Stay4"}`
			case round%3 == 1 && kind == "a query" && !strings.Contains(text, "密"):
				text = "/login?next=" + url.QueryEscape(text) + "&n=Stay4"
			default:
				text += "\nStay4"
			}
			c := maskCase{Name: kind, Log: text, Hides: []string{"Hush"}, Keeps: []string{"Stay1", "Stay2", "Stay3", "Stay4", "user", "order"}}
			if round%2 == 0 {
				c.Log, c.Tags = "", map[string]string{"note": text}
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func statementCase(keeps string, tags ...string) maskCase {
	c := maskCase{Name: "a statement", Tags: map[string]string{}, Hides: []string{"hush", "771234"}, Keeps: []string{keeps}}
	for i := 0; i < len(tags); i += 2 {
		c.Tags[tags[i]] = tags[i+1]
	}
	return c
}

func TestSecretsGoAndTheirNeighboursStay(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	const statement, parameters = "db.statement", "db.sql.parameters"
	cases := append(generatedCases(),
		statementCase("VALUES ('***', '***', '***', now()), (1, '***', '***', ?)", statement, `INSERT INTO u (a, pwd, b, c) VALUES ('', 'it''s \' hush', 771234, now()), (1, 'hush', 'x', ?)`),
		statementCase("password) VALUES (?, '***'", statement, "INSERT INTO u (a, password) VALUES (?, 'hush..."),
		statementCase(`("a", "password_hash")`, statement, `INSERT INTO u ("a", "password_hash") VALUES ($1, $2)`, "db.bind_vars", "a, hush"),
		statementCase("token IN ('***', '***') LIMIT 1", statement, "SELECT 1 FROM s WHERE token IN ('hush', 'hush') LIMIT 1"),
		statementCase("[fern,41]", statement, "UPDATE u SET token_count = ?, note = 'forgot password' WHERE id = ?", parameters, "[fern,41]"),
		statementCase("pwd_md5 = ?", statement, "UPDATE u SET pwd_md5 = ?", parameters, "[hush]", "secret_key_base", "hush", "passwordNew", "hush"),
		statementCase("AUTH ***", statement, "AUTH fern hush", "db.type", "Redis"),
		statementCase("auth", "cache.type", "Redis", "cache.cmd", "auth", "cache.key", "hush"),
		statementCase("auth ***", "cache.type", "redis", "cache.cmd", "auth", "cache.args", "auth hush: OK"),
		statementCase("hset user:1 ***", "cache.type", "redis", "cache.cmd", "hset", "cache.args", "hset user:1 password hush: 1"),
		statementCase("author:41", "cache.type", "Redis", "cache.cmd", "GET", "cache.key", "author:41"),
	)
	for _, line := range caseLines(t, "masks.jsonl") {
		var c maskCase
		harness.Must(t, json.Unmarshal([]byte(line), &c))
		cases = append(cases, c)
	}
	wantCases(t, db, cases)

	db.Exec(t, "INSERT INTO setting_mask_rules (kind, pattern) VALUES ('name', 'id_?card')")
	wantCases(t, db, []maskCase{
		{Name: "a name of one's own", Log: `<idCard>hush</idCard> {"ID_CARD": 771234, "n": "stay"}`, Hides: []string{"hush", "771234"}, Keeps: []string{"stay"}},
		statementCase("id_card = ?", statement, "SELECT 1 FROM u WHERE id_card = ?", parameters, "[hush]"),
	})
}

// Neither has a credential, so any change would be damage.
func TestMasksLeaveOrdinaryTrafficAlone(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	// A rule without a hint has every record searched.
	db.Exec(t, "INSERT INTO setting_mask_rules (kind, pattern) VALUES ('text', 'in no record')")
	captured, _ := traffic.Capture()
	segments := append(captured, harness.Generate(1, 3000)...)
	db.Load(t, segments...)
	db.Want(t, fmt.Sprint(len(segments), "\t"), `SELECT count(), anyIf(extract(payload, '.{0,80}\\*{3}.{0,40}'), is_masked) FROM ods_trace_segment`)
}
