package incident

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

// everyView is what follows FROM in a query of each view, with a fixed order of rows.
var everyView = []string{
	"logs ORDER BY time, segment_id, span_id",
	"dws_trace_call_min ORDER BY ALL",
	"dws_trace_client_call_min ORDER BY ALL",
	"catalog_services ORDER BY service",
	"catalog_addresses ORDER BY ALL",
	"catalog_edges ORDER BY ALL",
	"instance_seconds ORDER BY ALL",
	"trace_spans(trace_id = '" + failedOrder + "')",
	"trace_waterfall(trace_id = '" + failedOrder + "')",
	"trace_tree(trace_id = '" + failedOrder + "')",
	"trace_search(" + lastHour + ") WHERE has(tags, 'http.status_code=500') ORDER BY ALL",
	"slow_sql(" + lastHour + ")",
	"incident(" + lastHour + ")",
	"topology(" + lastHour + ")",
	"otel_traces WHERE TraceId = '" + failedOrder + "' ORDER BY SpanId",
	"otel_logs WHERE TraceId = '" + failedOrder + "' ORDER BY SpanId, Body",
	"span_search(" + lastHour + ") WHERE has_error ORDER BY span_id",
	"error_origins(" + lastHour + ")",
	"exceptions(" + lastHour + ")",
	"repeated_calls(" + lastHour + ")",
	"critical_path(trace_id = '" + failedOrder + "')",
	"endpoint_critical_path(" + lastHour + ", service = 'shop::dc1::gateway', endpoint = 'POST:/api/orders')",
	"window_changes(before_since = now() - 7200, before_until = now() - 3600, " + lastHour + ")",
	"bad_request_traits(" + lastHour + ", slow_ms = 1000)",
	"explain_origins(service = 'shop::dc1::gateway', " + lastHour + ")",
	"explain_changes(service = 'shop::dc1::gateway', " + lastHour + ")",
	"explain_traits(service = '', " + lastHour + ")",
}

// readerXML is the user that docs/how-to/use-dashboards.md asks for.
const readerXML = `
<profiles><reading><readonly>2</readonly></reading></profiles>
<users><reader>
  <password>secret</password>
  <profile>reading</profile>
  <networks><ip>127.0.0.1</ip></networks>
  <grants><query>GRANT SELECT, dictGet ON obs_dw.*</query></grants>
</reader></users>`

func TestCapture(t *testing.T) {
	t.Parallel()
	segments, _ := traffic.Capture()
	db := harness.NewClickHouse(t, sandbox.ClickHouseOptions{UsersXML: readerXML}).Database("obs_dw")
	db.MustRun(t, "migrate", "up")
	cluster := harness.NewCluster(t, 2, sandbox.ClickHouseOptions{})
	front := cluster.Migrated(t)
	drainWithLogs(t, segments, db, front)

	t.Run("calls", func(t *testing.T) { testCalls(t, db, segments) })
	t.Run("causes", func(t *testing.T) { testCauses(t, db, segments) })
	t.Run("Grafana", func(t *testing.T) { testGrafana(t, db) })
	t.Run("a search reads in order", func(t *testing.T) { testSearchReadsInOrder(t, db) })
	t.Run("as a read-only user", func(t *testing.T) { testReader(t, db) })
	t.Run("on a cluster", func(t *testing.T) {
		for node := range cluster.Nodes {
			cluster.Local(front, node).Want(t, "1\t1", "SELECT (SELECT count() > 0 FROM dwd_trace_segment), (SELECT count() > 0 FROM dwd_log)")
		}
		testSameAnswers(t, db, cluster.Front(front, 1))
		testFiltersReachShards(t, front)
		testGrafana(t, front)
		// Without the detail, the rollups of both shards count.
		for node := range cluster.Nodes {
			cluster.Local(front, node).Exec(t, "TRUNCATE TABLE dwd_trace_segment")
		}
		front.Want(t, fmt.Sprint("minutes\t", len(segments)),
			"SELECT any(counted_from), sum(count_after) FROM explain_changes(service = '', "+lastHour+") WHERE kind = 'endpoint'")
	})
	// Last, since the walk-through changes a setting.
	t.Run("the manual", func(t *testing.T) { runExamples(t, db, examples(t, "answer-an-incident.md")) })
}

func testCalls(t *testing.T, db *harness.Database, segments []*traffic.Segment) {
	db.Want(t, "798\t74", "SELECT sum(request_count), sum(error_count) FROM dws_trace_call_min WHERE source = '0' AND target = 'shop::dc1::gateway'")

	var entries, exits int
	for _, segment := range segments {
		for _, span := range segment.Spans {
			if span.SpanType == agent.SpanType_Entry {
				entries += max(len(span.Refs), 1)
			} else if span.SpanType == agent.SpanType_Exit && span.Peer != "" {
				exits++
			}
		}
	}
	db.Want(t, entries, "SELECT sum(request_count) FROM dws_trace_call_min WHERE kind IN ('service', 'consumer')")
	db.Want(t, exits, `SELECT
		(SELECT sum(request_count) FROM dws_trace_call_min WHERE kind IN ('database', 'cache', 'queue'))
		+ (SELECT sum(request_count) FROM dws_trace_client_call_min)`)
}

func testReader(t *testing.T, db *harness.Database) {
	address := "http://reader:secret@" + db.Server.HTTPAddr() + "/?enable_http_compression=1&wait_end_of_query=1"
	for _, view := range everyView {
		response, err := http.Post(address, "text/plain", strings.NewReader("SELECT * FROM obs_dw."+view+" LIMIT 1"))
		harness.Must(t, err)
		body, err := io.ReadAll(response.Body)
		harness.Must(t, errors.Join(err, response.Body.Close()))
		if response.StatusCode != http.StatusOK || len(body) == 0 {
			t.Errorf("%s: %s %s", view, response.Status, body)
		}
	}
}

// testSameAnswers reads from another database than the views' own, as a browser does.
func testSameAnswers(t *testing.T, one, cluster *harness.Database) {
	for _, view := range everyView {
		rows := func(db *harness.Database) [][]string {
			return db.Server.Database("system").Rows(t, fmt.Sprintf("SELECT * FROM %s.%s", db.Name, view))
		}
		want := rows(one)
		if len(want) == 0 {
			t.Errorf("%s is empty", view)
		}
		if diff := cmp.Diff(want, rows(cluster)); diff != "" {
			t.Errorf("%s (-one node +cluster):\n%s", view, diff)
		}
	}
}

// A filter that stayed on the first node would give the same answer, after fetching every row.
func testFiltersReachShards(t *testing.T, db *harness.Database) {
	queries := []string{
		"trace_spans(trace_id = 'unknown')",
		"trace_waterfall(trace_id = 'unknown')",
		"trace_tree(trace_id = 'unknown')",
		"logs WHERE trace_id = 'unknown'",
		"otel_traces WHERE TraceId = 'unknown'",
		"otel_traces WHERE SegmentTime < now() - INTERVAL 1 HOUR",
		"otel_logs WHERE TraceId = 'unknown'",
		"critical_path(trace_id = 'unknown')",
		"endpoint_critical_path(since = now() - INTERVAL 2 HOUR, until = now() - INTERVAL 1 HOUR, service = 'a', endpoint = 'b')",
		"span_search(since = now() - INTERVAL 2 HOUR, until = now() - INTERVAL 1 HOUR)",
		"logs WHERE hasToken(lower(body), 'unheard')",
		"incident(since = now() - INTERVAL 2 HOUR, until = now() - INTERVAL 1 HOUR)",
	}
	for _, view := range harness.Some(t, db.Column(t, "SELECT name FROM system.tables WHERE database = currentDatabase() AND match(name, '^dws_.*_min$|^instance_seconds$')")) {
		queries = append(queries, view+" WHERE time < now() - INTERVAL 1 HOUR")
	}
	for _, from := range queries {
		// A SELECT without a table counts as reading one row, and so does each look at how far a table reaches.
		rows := ask(t, db, "SELECT * FROM "+from).Statistics.RowsRead
		if rows > 30 || rows > 10 && !strings.HasPrefix(from, "incident(") {
			t.Errorf("%s read %d rows", from, rows)
		}
	}
}
