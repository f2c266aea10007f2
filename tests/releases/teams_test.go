package releases

import (
	"fmt"
	"strings"
	"testing"
	"time"

	common "skywalking.apache.org/repo/goapi/collect/common/v3"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// Each team's data carries its mark in every field. The other team has one service inside our application, and one outside.
const ourMark, theirMark = "ourmark", "theirmark"

func plantTeams(t *testing.T, db *harness.Database) {
	db.Exec(t, `INSERT INTO setting_service_catalog (app_code, service_name, owner, team) VALUES
		('shop', '', 'ourmark', 'checkout'), ('shop', 'theirmark', 'theirmark', 'it''s `+"`odd`"+`'), ('theirmark', '', 'theirmark', 'it''s `+"`odd`"+`')`)
	db.Exec(t, "INSERT INTO setting_indexed_tags (key) VALUES ('who')")
	db.Exec(t, "INSERT INTO setting_objectives (objective, service, target_percent) VALUES ('ourmark', 'shop::ourmark', 99), ('theirmark', 'shop::theirmark', 99)")
	db.WaitFor(t, 1, "SELECT count() FROM indexed_tags")
	var segments []*traffic.Segment
	var logs, jvm, meters string
	for service, mark := range map[string]string{"shop::ourmark": ourMark, "shop::theirmark": theirMark, "theirmark::a": theirMark, "nobodys-theirmark": theirMark} {
		for i := range 24 {
			builder := traffic.New(service).At(time.Now().Add(-time.Duration(i/3) * time.Minute)).Instance(mark + "@" + mark).Endpoint("/" + mark).Latency(2000).Failed()
			if i%3 == 0 {
				builder.Trace(fmt.Sprint("shared-", i))
			} else {
				builder.Trace(fmt.Sprint(mark, i))
			}
			for range 5 {
				builder.SQL("SELECT "+mark, 1500).Failed()
			}
			segment := builder.Segment()
			segment.Spans[1].Peer, segment.Spans[0].Tags = mark, []*common.KeyStringValuePair{{Key: "who", Value: mark}}
			segments = append(segments, segment)
		}
		logs += fmt.Sprintf(`{"service":%q,"body":{"text":{"text":%q}},"traceContext":{"traceId":"shared-0"},"tags":{"data":[{"key":"level","value":"ERROR"}]}}`+"\n", service, mark)
		jvm += fmt.Sprintf(`{"service":%q,"serviceInstance":%q,"metrics":[{"time":%d}]}`+"\n", service, mark, time.Now().UnixMilli())
		meters += fmt.Sprintf(`{"meterData":[{"service":%q,"singleValue":{"name":%q}},{"histogram":{"name":%[2]q}}]}`+"\n", service, mark)
	}
	db.Load(t, append(segments, traffic.New("").Endpoint(theirMark).Segment())...)
	for kind, lines := range map[string]string{"log": logs, "jvm": jvm, "meter": meters} {
		db.MustRun(t, "load", "--type", kind, harness.WriteFile(t, "records.jsonl", []byte(lines)))
	}
	db.RollHours(t)
	db.Refresh(t, "alert_judge")
}

// tryTeams finds the objects itself, so that one which is added later is covered.
func tryTeams(t *testing.T, front, stored *harness.Database) {
	parameters := map[string]string{
		"since": "now() - 3600", "until": "now() + 60", "trace_id": "'shared-0'", "service": "'shop::theirmark'", "endpoint": "'/theirmark'", "rule": "'service_sla'",
	}
	shown := map[string]bool{}
	for _, db := range map[string]*harness.Database{front.Name: front, stored.Name: stored} {
		ask := func(query string) (string, error) {
			return db.Server.QueryAs(t.Context(), "checkout_dev", "TEAM_PASSWORD", db.Name, query)
		}
		for _, object := range db.Rows(t, `SELECT name, engine, arrayStringConcat(arrayMap(p -> concat(p.1, ':', p.2), parameterized_view_parameters), ';')
			FROM system.tables WHERE database = currentDatabase()`) {
			from := object[0]
			if object[2] != "" {
				var arguments []string
				for parameter := range strings.SplitSeq(object[2], ";") {
					name, kind, _ := strings.Cut(parameter, ":")
					value, known := parameters[name]
					if !known && strings.HasPrefix(kind, "DateTime") {
						value = "now() - 300"
					} else if !known {
						value = "'1'"
					}
					arguments = append(arguments, name+" = "+value)
				}
				from += "(" + strings.Join(arguments, ", ") + ")"
			}
			answer, err := ask("SELECT * FROM " + from)
			if err != nil && !strings.Contains(err.Error(), "ACCESS_DENIED") {
				t.Errorf("%s.%s: %.400v", db.Name, from, err)
			}
			if at := strings.Index(answer, theirMark); at >= 0 {
				t.Errorf("%s.%s shows the other team's mark: %.200s", db.Name, from, answer[max(at-100, 0):])
			}
			shown[db.Name+"."+object[0]] = strings.Contains(answer, ourMark)
		}
		for _, query := range []string{
			"SELECT dictGet('service_catalog', 'owner', ('theirmark', ''))",
			"SELECT * FROM merge('^dwd_trace_segment$')", "SELECT spans FROM dwd_trace_segment SETTINGS enable_analyzer = 0",
			"SELECT spans FROM dwd_trace_segment PREWHERE spans LIKE '%theirmark%' SETTINGS prefer_localhost_replica = 0",
		} {
			answer, err := ask(query)
			if err != nil && !strings.Contains(err.Error(), "ACCESS_DENIED") {
				t.Errorf("in %s, %s proves nothing: %.400v", db.Name, query, err)
			}
			if strings.Contains(answer, theirMark) {
				t.Errorf("in %s, %s shows the other team's mark", db.Name, query)
			}
		}
	}
	for name := range strings.FieldsSeq(`dwd_trace_segment dwd_trace_sql dwd_trace_tag dwd_trace_topology logs dws_trace_endpoint_min dws_trace_sql_min
		dws_trace_call_min dws_trace_service_hour dws_trace_call_hour dws_jvm_min dws_meter_min dws_meter_histogram_min alerts objectives catalog_services
		otel_traces otel_logs otel_service_map incident span_search error_origins repeated_calls slow_sql topology trace_waterfall`) {
		if !shown[front.Name+"."+name] {
			t.Errorf("%s does not show the team's own data", name)
		}
	}

	as := func(user, password, query string) string {
		answer, err := front.Server.QueryAs(t.Context(), user, password, front.Name, query)
		return strings.TrimSpace(fmt.Sprint(answer, " ", err))
	}
	for _, try := range [][4]string{
		{"checkout_dev", "TEAM_PASSWORD", "SELECT segment_counts['checkout'], arraySum(mapValues(segment_counts)) FROM trace_teams WHERE trace_id = 'shared-0'", "1\t4"},
		{"checkout_dev", "TEAM_PASSWORD", "SELECT 1 SETTINGS max_memory_usage = 0", "SETTING_CONSTRAINT_VIOLATION"},
		{"on_call", "READER_PASSWORD", "SELECT 'services', uniqExact(service) FROM dwd_trace_segment", "services\t4\n"},
		{"on_call", "READER_PASSWORD", "SELECT hash_key FROM mask_rules", "ACCESS_DENIED"},
		{"on_call", "READER_PASSWORD", "SELECT 1 SETTINGS max_threads = 1000", "SETTING_CONSTRAINT_VIOLATION"},
	} {
		if got := as(try[0], try[1], try[2]); !strings.Contains(got, try[3]) {
			t.Errorf("%s as %s: got %.300s, want %s", try[2], try[0], got, try[3])
		}
	}
}
