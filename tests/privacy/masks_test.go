package privacy

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// maskedTags loads tags, given as key and value in turn, and returns the values that were stored.
func maskedTags(t *testing.T, db *harness.Database, pairs ...string) []string {
	t.Helper()
	// A segment for each, so that no tag profits from the hint that another matches.
	var segments []*traffic.Segment
	trace := harness.Name("trace")
	for i := 0; i < len(pairs); i += 2 {
		segment := traffic.New("orders").Trace(trace).ID(fmt.Sprintf("%06d", i)).Segment()
		segment.Spans[0].Tags = append(segment.Spans[0].Tags, tag(pairs[i], pairs[i+1]))
		segments = append(segments, segment)
	}
	db.Load(t, segments...)
	return db.Column(t, "SELECT JSONExtractString(spans, 1, 'tags', 1, 'value') FROM dwd_trace_segment WHERE trace_id = ? ORDER BY segment_id", trace)
}

var marked = regexp.MustCompile(`(?s)«.*?»`)

// In a case, what is to be masked stands between « and ».
func wantMasked(t *testing.T, db *harness.Database, cases ...string) {
	t.Helper()
	var pairs []string
	for i := 0; i < len(cases); i += 2 {
		pairs = append(pairs, cases[i], strings.NewReplacer("«", "", "»", "").Replace(cases[i+1]))
	}
	for i, got := range harness.Some(t, maskedTags(t, db, pairs...)) {
		if want := marked.ReplaceAllString(cases[2*i+1], "***"); got != want {
			t.Errorf("%s: got %q, want %q", cases[2*i], got, want)
		}
	}
}

func TestShippedRules(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	wantMasked(t, db,
		"Authorization", "«Basic dTpw»", "http.request.header.cookie", "«a=1; b=2»", "X-Api-Key", "«k»", "accessToken", "«t»", "db.pwd", "«p»",
		"gen_ai.usage.input_tokens", "12",
		"customer", "fern@example.com +49 30 1234567 4111 1111 1111 1111", "db.sql.parameters", "[1,2]",
	)
	wantMaskedTexts(t, db)
	db.Want(t, "customer\tan e-mail address\ndb.sql.parameters\tSQL parameters",
		"SELECT key, looks_like FROM unmasked_tags(since = now() - 600, until = now() + 1) WHERE key != 'text' ORDER BY ALL")

	for _, statement := range harness.ReadPage(t, "docs/how-to/protect-personal-data.md").Statements() {
		db.Exec(t, statement)
	}
	wantMasked(t, db,
		"note", "to «fern.o+x@mail.example.com», «fern%40example.com» at «+49 30 1234567», «13812345678» or «(555) 123-4567»",
		"note", "«4111 1111 1111 1111» and «5500000000000004», not 1767072000123 or 10.0.0.1:8080 or 2026-03-01 10:00:00",
		"db.sql.parameters", "«[1,2]»", "note", "passport «X1234567»", "url", "imap://«fern%40example.com»:«pw»@mail",
	)
}

func TestAMaskedValueReachesNoTable(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	db.Exec(t, "INSERT INTO setting_indexed_tags (key) VALUES ('customer')")
	db.Exec(t, "SYSTEM RELOAD DICTIONARY indexed_tags")
	loadEverywhere(t, db, `open"é\`)
	if found := holders(t, db, "open"); len(found) < 11 {
		t.Fatalf("without a rule, the text is only in %v", found)
	}
	// The second would match ids and times.
	db.Exec(t, "INSERT INTO setting_mask_rules (kind, pattern) VALUES ('text', ?), ('text', ?)", `hush"é\\`, `\d{9}|^[A-Z0-9]{26}$|^(?:Exit|Database|shop.*)$`)
	loadEverywhere(t, db, `hush"é\`)
	if found := holders(t, db, "hush"); found != nil {
		t.Errorf("the text is in %v", found)
	}
	db.Want(t, 0, validJSON)
	db.Want(t, "2\t26\t26\t2\t2", `SELECT count(), min(length(trace_id)), min(length(segment_id)), sum(sql_span_count), countIf(service = 'shop::dc1::orders') FROM dwd_trace_segment`)
	db.Want(t, "GET:/u *** x\tno\\n***\\\\", "SELECT endpoint_name, error_msg FROM dwd_trace_segment JOIN dwd_trace_sql USING trace_id WHERE endpoint_name NOT LIKE '%open%'")
	db.Want(t, "too_large\t1\nundecodable\t0", "SELECT reason, size > 9000 FROM rejected_records WHERE detail LIKE '%withheld%' AND content = '' ORDER BY ALL")
	db.MustRun(t, "check")

	db.MustRun(t, "retry", "--brokers", harness.SharedKafka(t).Addr())
	db.Want(t, 4, "SELECT count() FROM dwd_trace_segment")
	if found := holders(t, db, "hush"); found != nil {
		t.Errorf("after a retry, the text is in %v", found)
	}
}

// The oracle is Go's own RE2, on the texts before they become JSON.
func TestPatternsSeeTextsWithoutTheirEscapes(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	const pattern = `^a"|n\\+$|\n:|é\t|u0022`
	db.Exec(t, "INSERT INTO setting_mask_rules (kind, pattern) VALUES ('text', ?)", pattern)
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []string{"a", `"`, `\`, "n", "\n", ":", `":"`, "é", "\t", "u0022", "u005c", "/", ",", "}", "\x01", "\u2028"}
	var pairs []string
	for range 2000 {
		text := ""
		for range random.IntN(8) {
			text += alphabet[random.IntN(len(alphabet))]
		}
		pairs = append(pairs, "k", text)
	}
	for i, got := range harness.Some(t, maskedTags(t, db, pairs...)) {
		if want := regexp.MustCompile(pattern).ReplaceAllString(pairs[2*i+1], "***"); got != want {
			t.Errorf("%q became %q, want %q", pairs[2*i+1], got, want)
		}
	}
	db.Want(t, 0, validJSON)
}

func TestHashesPreviewAndWrongRules(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	const rules = `INSERT INTO setting_mask_rules (name, kind, preceded_by, pattern, hash_key) VALUES
		('who', 'tag', '', '^customer$', 'sixteen bytes or more'), ('user', 'text', 'user=', '\\w+', 'sixteen bytes or more')`
	shown := db.MustRun(t, "preview", harness.WriteSegments(t, everywhere("user=fern")), "--with", rules, "--rows", "0", "--output", "json").Stdout
	if strings.Contains(shown, "fern") || !strings.Contains(shown, "user=hashed") {
		t.Errorf("the preview does not apply the rules:\n%s", shown)
	}
	db.Want(t, 0, "SELECT count() FROM setting_mask_rules WHERE hash_key != ''")

	db.Exec(t, rules)
	hash := db.Scalar(t, "SELECT hash FROM masked_value(rule = 'who', value = 'fern')")
	got := maskedTags(t, db, "customer", "fern", "url", "/a?user=fern&b=1", "customer", hash, "customer", "moss")
	if want := []string{hash, "/a?user=" + hash + "&b=1", hash}; fmt.Sprint(got[:3]) != fmt.Sprint(want) || got[3] == hash || len(got[3]) != len(hash) {
		t.Errorf("got %q, want %q and another hash", got, want)
	}

	refusal := regexp.MustCompile("VIOLATED_CONSTRAINT|CANNOT_COMPILE_REGEXP")
	for _, pattern := range []string{"(", "a)|(b", `\Qa`, "(?=a)", "", ".*", ".", `\w+`, `x?`, `\b`, "a\bc", strings.Repeat("a", 3000)} {
		if _, err := db.TryText("INSERT INTO setting_mask_rules (kind, pattern) VALUES ('text', ?)", pattern); err == nil || !refusal.MatchString(err.Error()) {
			t.Errorf("%.20q was not refused as a pattern: %v", pattern, err)
		}
	}
}

func TestLoadingWaitsWhileTheRulesCannotBeRead(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	db.Load(t, harness.Generate(1, 5)...)
	db.Exec(t, "DETACH TABLE setting_mask_rules")
	load := db.Start(t, "load", harness.WriteSegments(t, everywhere("password=hush")))
	load.WaitLog(t, "setting_mask_rules")
	db.Want(t, 5, "SELECT count() FROM ods_trace_segment")
	db.Exec(t, "ATTACH TABLE setting_mask_rules")
	if output := load.Wait(t).WantExit(t, 0, "1 loaded").Output(); strings.Contains(output, "hush") || holders(t, db, "hush") != nil {
		t.Errorf("the value is in %v, or in the log:\n%s", holders(t, db, "hush"), output)
	}
}
