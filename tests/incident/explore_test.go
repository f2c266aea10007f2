package incident

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skyhouse/tests/harness"
)

// These queries have the shapes that src/data/sqlGenerator.ts of Grafana's ClickHouse plugin gives them.
// It quotes a trace column where it selects it, and not where it filters or sorts by it.

// withColumns puts the columns of docs/grafana/datasource.yaml in place of names such as <traceIdColumn>.
func withColumns(t *testing.T, query string) string {
	for _, setting := range regexp.MustCompile(`(\w+Column\w*): (.+)`).FindAllStringSubmatch(string(harness.ReadPage(t, "docs/grafana/datasource.yaml")), -1) {
		query = strings.ReplaceAll(query, "<"+setting[1]+">", setting[2])
	}
	return query
}

func inRange(column string) string {
	return fmt.Sprintf("( %s >= $__fromTime AND %[1]s <= $__toTime )", column)
}

// wantOnlyItsRange gives the answer for the last hour. The hour before has no data, and must cost nothing.
func wantOnlyItsRange(t *testing.T, db *harness.Database, query string) answer {
	t.Helper()
	earlier := strings.NewReplacer("$__fromTime", "(now() - 7200)", "$__toTime", "(now() - 3600)").Replace(query)
	if rows := ask(t, db, earlier).Statistics.RowsRead; rows > 10 {
		t.Errorf("an empty range read %d rows:\n%s", rows, earlier)
	}
	a := ask(t, db, expandMacros(query))
	harness.Some(t, a.Data)
	return a
}

// The plugin filters on TimestampTime or on Timestamp, depending on its version.
func testLogSearch(t *testing.T, db *harness.Database) {
	errors := db.Int(t, "SELECT count() FROM dwd_log WHERE level = 'ERROR'")
	for column, order := range map[string]string{"TimestampTime": "(TimestampTime, timestamp)", "timestamp": "timestamp"} {
		found := wantOnlyItsRange(t, db, `SELECT Timestamp as "timestamp", Body as "body", SeverityText as "level", TraceId as "traceID",
			ResourceAttributes, ScopeAttributes, LogAttributes
			FROM "`+db.Name+`"."otel_logs" WHERE `+inRange(column)+` AND ( level = 'ERROR' ) ORDER BY `+order+` DESC LIMIT 1000`)
		if len(found.Data) != errors {
			t.Errorf("by %s: %d logs, want %d", column, len(found.Data), errors)
		}
	}
	volume := `SELECT toStartOfInterval("TimestampTime", INTERVAL 1 MINUTE) as "time", sum(multiSearchAny(toString("SeverityText"), ['error','ERROR'])) as error
		FROM otel_logs WHERE ` + inRange("TimestampTime") + ` GROUP BY time ORDER BY time ASC`
	wantOnlyItsRange(t, db, volume)
	db.Want(t, errors, "SELECT sum(error) FROM ("+expandMacros(volume)+")")
	db.Want(t, "[17]", "SELECT groupUniqArray(SeverityNumber) FROM otel_logs WHERE SeverityText = 'ERROR'")
}

func testTraceSearch(t *testing.T, db *harness.Database) {
	// The first filters are those of a new query.
	for filters, same := range map[string]string{
		"( <parentSpanIdColumn> = '' ) AND ( <durationColumn> > 0 )":                    "parent_id = '' AND duration > 0",
		"( <serviceNameColumn> = 'pay::billing' ) AND ( <statusCodeColumn> = 'Error' )": "service = 'pay::billing' AND has_error",
	} {
		found := wantOnlyItsRange(t, db, withColumns(t, `SELECT "<traceIdColumn>" as traceID, "<serviceNameColumn>" as serviceName,
			"<operationNameColumn>" as operationName, "<startTimeColumn>" as startTime, multiply("<durationColumn>", 0.000001) as duration
			FROM "`+db.Name+`"."otel_traces" WHERE `+inRange("<startTimeColumn>")+" AND "+filters+`
			ORDER BY <startTimeColumn> DESC, <durationColumn> DESC LIMIT 1000`))
		if want := db.Int(t, "SELECT count() FROM segment_spans WHERE "+same); len(found.Data) != want {
			t.Errorf("%s: %d spans, want %d", filters, len(found.Data), want)
		}
	}
}

// Read from the newest on, a search stops when its page is full.
func testSearchReadsInOrder(t *testing.T, db *harness.Database) {
	db.Want(t, 1, `SELECT count() > 0 FROM (EXPLAIN actions = 1 SELECT SpanName FROM otel_traces ORDER BY SegmentTime DESC LIMIT 200)
		WHERE explain LIKE '%InReverseOrder%'`)
}

// The waterfall needs the start of each span, not that of its segment.
func testTraceByID(t *testing.T, db *harness.Database) {
	fields := func(column string) string {
		return fmt.Sprintf("arrayMap(key -> map('key', key, 'value', %s[key]), mapKeys(%[1]s))", column)
	}
	spans := `SELECT "<traceIdColumn>" as traceID, "<spanIdColumn>" as spanID, "<parentSpanIdColumn>" as parentSpanID,
		"<serviceNameColumn>" as serviceName, "<operationNameColumn>" as operationName,
		multiply(toUnixTimestamp64Nano("<startTimeColumn>"), 0.000001) as startTime, multiply("<durationColumn>", 0.000001) as duration,
		` + fields(`"<tagsColumn>"`) + ` as tags, ` + fields(`"<serviceTagsColumn>"`) + ` as serviceTags,
		if("<statusCodeColumn>" IN ('Error', 'STATUS_CODE_ERROR'), 2, 0) as statusCode,
		arrayMap((name, timestamp, attributes) -> tuple(name, toString(toUnixTimestamp64Milli(timestamp)), ` + fields("attributes") + `)
			::Tuple(name String, timestamp String, fields Array(Map(String, String))),
			"<traceEventsColumnPrefix>".Name, "<traceEventsColumnPrefix>".Timestamp, "<traceEventsColumnPrefix>".Attributes) AS logs,
		arrayMap((traceID, spanID, attributes) -> tuple(traceID, spanID, ` + fields("attributes") + `)
			::Tuple(traceID String, spanID String, tags Array(Map(String, String))),
			"<traceLinksColumnPrefix>".TraceId, "<traceLinksColumnPrefix>".SpanId, "<traceLinksColumnPrefix>".Attributes) AS references,
		"<kindColumn>" as kind, "<statusMessageColumn>" as statusMessage, "<instrumentationLibraryNameColumn>" as instrumentationLibraryName
		FROM "` + db.Name + `"."otel_traces"`
	want := harness.Some(t, db.Rows(t, "SELECT span_id, start_ms, duration, 2 * has_error FROM segment_spans WHERE trace_id = ? ORDER BY span_id", failedOrder))
	for mode, query := range map[string]string{
		"our data source": spans + " WHERE traceID = '" + failedOrder + "'",
		"the OpenTelemetry mode": "WITH '" + failedOrder + `' as trace_id,
			(SELECT min(Start) FROM otel_traces_trace_id_ts WHERE TraceId = trace_id) as trace_start,
			(SELECT max(End) + 1 FROM otel_traces_trace_id_ts WHERE TraceId = trace_id) as trace_end
			` + strings.ReplaceAll(spans, "<startTimeColumn>", "Timestamp") + ` WHERE traceID = trace_id AND "Timestamp" >= trace_start AND "Timestamp" <= trace_end`,
	} {
		query = withColumns(t, query)
		ask(t, db, query)
		if diff := cmp.Diff(want, db.Rows(t, "SELECT spanID, round(startTime), round(duration), statusCode FROM ("+query+") ORDER BY spanID")); diff != "" {
			t.Errorf("with %s (-want +got):\n%s", mode, diff)
		}
	}
}
