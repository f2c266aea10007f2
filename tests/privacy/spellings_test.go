package privacy

import (
	"fmt"
	"strings"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func TestEraseFindsEverySpellingAndOnlyWholeValues(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	// What stands between « and » is one of the values.
	texts := []string{
		`{"name": "«\u6b27\u9633\u5c0f\u660e»"}`, `"{\"name\":\"«\\u6B27\\u9633\\u5C0F\\u660E»\"}"`, "用户«欧阳小明»登录",
		"?n=«%E6%AC%A7%E9%98%B3%E5%B0%8F%E6%98%8E»&m=«%25e6%25ac%25a7%25e9%2598%25b3%25e5%25b0%258f%25e6%2598%258e»",
		`b'«\xe6\xac\xa7\xe9\x98\xb3\xe5\xb0\x8f\xe6\x98\x8e»'`, `name: "«\346\254\247\351\230\263\345\260\217\346\230\216»"`,
		"«&#27431;&#38451;&#x5c0f;&#x660E;»", "«%u6B27%u9633%u5C0F%u660E»",
		"«ann@example.com»,«ANN@example.com». 给«ann@example.com»发信", `to%3D«ann%40example.com» \n«ann\u0040example.com» «ann&#64;example\.com»`,
		"joann@example.com jo.ann@example.com ann@example.com.cn %20ann@example.community",
		"id=«48213», /u/«48213»/x order-«48213»", "148213 482130 3.48213 48213.5 [TID:a48213bcdef0123456789abcdef01234.48213.17670720001230001]",
	}
	var logs []byte
	for i, text := range texts {
		logs = fmt.Appendf(logs, `{"service":"%02d","body":{"text":{"text":%s}}}`+"\n", i, quoted(strings.NewReplacer("«", "", "»", "").Replace(text)))
	}
	db.MustRun(t, "load", "--type", "log", harness.WriteFile(t, "logs.jsonl", logs))
	segment := traffic.New("orders").Trace("48213").ID("a.48213.b").Endpoint("/").Segment()
	segment.Spans[0].Tags = append(segment.Spans[0].Tags, tag("customer", "48213"))
	db.Load(t, segment)

	db.MustRun(t, "erase", "欧阳小明", "--yes").WantExit(t, 0, "No table holds it")
	db.MustRun(t, "erase", "ann@example.com", "--yes").WantExit(t, 0, "Passed over", "dwd_log", "--also-parts")
	db.MustRun(t, "erase", "48213", "--yes").WantExit(t, 0, "Passed over")
	for i, got := range harness.Some(t, db.Column(t, "SELECT body FROM dwd_log ORDER BY service")) {
		if want := marked.ReplaceAllString(texts[i], "***"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	db.MustRun(t, "erase", "48213", "--also-parts", "--yes").WantExit(t, 0, "No table holds it")
	db.Want(t, "1*** ***0 3.*** ***.5 [TID:a48213bcdef0123456789abcdef01234.48213.17670720001230001]", "SELECT argMax(body, service) FROM dwd_log")
	db.Want(t, "48213\ta.48213.b\t***", "SELECT trace_id, segment_id, JSONExtractString(spans, 1, 'tags', 1, 'value') FROM dwd_trace_segment")
	db.Want(t, "48213", "SELECT JSONExtractString(payload, 'traceId') FROM ods_trace_segment")

	// Neither an erasure nor a new rule makes a copy look new.
	db.Load(t, segment, traffic.New("other").Segment()).WantExit(t, 0, "1 duplicate")
	sent := everywhere("hush1")
	db.Load(t, sent)
	db.Exec(t, "INSERT INTO setting_mask_rules (kind, pattern) VALUES ('text', 'hush1')")
	db.Load(t, sent, traffic.New("other").Segment()).WantExit(t, 0, "1 duplicate")
}

func TestRulesReachTheLabelsOfStoredMeters(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	labels := `"name":"logins","labels":[{"name":"customer","value":"hush"},{"name":"type","value":"to hush7"}]`
	db.MustRun(t, "load", "--type", "meter", harness.WriteFile(t, "meters.jsonl", fmt.Appendf(nil,
		`{"meterData":[{"service":"orders","singleValue":{%s,"value":1}},{"histogram":{%[1]s,"values":[{"bucket":1,"count":1}]}}]}`, labels)))
	db.Exec(t, `INSERT INTO setting_mask_rules (kind, pattern) VALUES ('tag', '^customer$'), ('text', 'hush7')`)
	db.MustRun(t, "erase", "--rules", "--yes").WantExit(t, 0, "rewritten: dwd_meter")
	if found := holders(t, db, "hush"); found != nil {
		t.Errorf("the labels are in %v", found)
	}
}
