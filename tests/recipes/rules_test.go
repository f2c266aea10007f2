package recipes

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func testRules(t *testing.T, db *harness.Database) {
	page := harness.ReadPage(t, "docs/reference/rules.md")
	settings := page.Section(t, "Settings")
	for _, table := range harness.Some(t, db.Column(t, "SHOW TABLES LIKE 'setting\\_%'")) {
		if !strings.Contains(string(settings), "INSERT INTO "+table+" ") {
			t.Errorf("the page has no example for %s", table)
		}
	}
	follow(t, db, settings)
	db.Exec(t, "SYSTEM RELOAD DICTIONARIES")

	minute := time.Now().Add(-30 * time.Minute).Truncate(time.Minute)
	at := func(service string) traffic.Builder { return traffic.New(service).At(minute).Trace("rules") }
	const orders = "shop::blue_dc9::orders"
	job := at("ops::pre_dc9::cron").Latency(2000).Segment()
	job.Spans[0].SpanType = agent.SpanType_Local
	segments := []*traffic.Segment{
		at(orders).Endpoint("GET:/users/ann").Latency(300).SQL("SELECT 1", 60).Segment(),
		at(orders).Endpoint("GET:/users/bob").Latency(1500).Failed().Segment(),
		at(orders).Endpoint("GET:/healthz").Segment(),
		job,
	}
	names := regexp.MustCompile("(?m)^\\| `([a-z].*?)` \\|(.*)\\|(.*)\\|(.*)\\|(.*)\\|$").FindAllStringSubmatch(string(page.Section(t, "Names")), -1)[1:]
	for _, name := range names {
		segments = append(segments, traffic.New(name[1]).Trace("names").Segment())
	}
	db.Load(t, segments...)

	for _, name := range names {
		for i := range name {
			name[i] = strings.TrimSpace(name[i])
		}
		db.Want(t, strings.Join(name[2:], "\t"), "SELECT app_code, environment, data_center, service_name FROM dwd_trace_segment WHERE trace_id = 'names' AND service = ?", name[1])
	}
	db.Want(t, "blue\tdc9\n\tpre_dc9", "SELECT DISTINCT environment, data_center FROM dwd_trace_segment WHERE trace_id = 'rules' ORDER BY data_center")
	db.Want(t, "orders\t2\t0\t1\t1\ncron\t1\t0\t1\t0", `SELECT service_name, request_count, satisfied_count, tolerant_count, timeout_count
		FROM dws_trace_service_min WHERE endsWith(data_center, 'dc9') ORDER BY data_center`)
	db.Want(t, "GET:/users/{name}\t2", "SELECT endpoint_name, request_count FROM dws_trace_endpoint_min WHERE data_center = 'dc9'")
	db.Want(t, true, "SELECT is_slow FROM dwd_trace_sql WHERE trace_id = 'rules'")
	db.Want(t, "InHouseRPC\tcheckout", "SELECT dictGet('components', 'name', 20001), dictGet('service_catalog', 'team', ('shop', 'orders'))")
	db.Want(t, orders, "SELECT target FROM dwd_trace_topology FINAL WHERE target LIKE '%dc9%'")

	flags := strings.Replace(page.Section(t, "The inverted flags").Statements()[0], "FROM dwd_trace_segment", "FROM dwd_trace_segment WHERE trace_id = 'rules'", 1)
	db.Want(t, "1\t3", flags)
	percentiles := page.Section(t, "Minute rollups").Statements()[0]
	db.Want(t, "1\t[2000,2000,2000]", fmt.Sprintf("SELECT requests, percentiles FROM (%s) WHERE service_name = 'cron'", percentiles))

	db.Load(t, traffic.New("").Segment())
	rejected := harness.ReadPage(t, "docs/how-to/load-files.md").Section(t, "Rejected records").Statements()[0]
	db.Want(t, "no_service", fmt.Sprintf("SELECT reason FROM (%s)", rejected))
}
