package incident

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func TestLogs(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	page := examples(t, "query-logs.md")
	ownTable := slices.IndexFunc(page, func(e example) bool { return strings.Contains(e.sql, "CREATE TABLE") })

	t.Run("from both kinds of topic", func(t *testing.T) { testLogTopics(t, db) })
	t.Run("searches on the page", func(t *testing.T) {
		segments, _ := traffic.Capture()
		drainWithLogs(t, slices.DeleteFunc(segments, func(s *traffic.Segment) bool { return s.TraceId != failedOrder }), db)
		runExamples(t, db, page[:ownTable])
	})
	t.Run("searches use the indexes", func(t *testing.T) { testLogIndexes(t, db) })
	t.Run("a table of your own", func(t *testing.T) { testOwnLogTable(t, db, page[ownTable], page[ownTable+1]) })
}

func testLogTopics(t *testing.T, db *harness.Database) {
	kafka := harness.SharedKafka(t)
	protobufTopic, jsonTopic := kafka.NewTopic(t, 1), kafka.NewTopic(t, 1)
	sentAt := time.Now().Add(-3 * time.Hour).Truncate(time.Millisecond)
	untimed := traffic.Logs(traffic.New("from-protobuf").Trace("t1").ID("s1").Segment())[0]
	untimed.Timestamp = 0
	kafka.ProduceRecords(t, []*kgo.Record{
		{Topic: protobufTopic, Timestamp: sentAt, Value: traffic.MarshalLog(untimed)},
		{Topic: protobufTopic, Value: []byte{0xff, 0xff}},
		{Topic: jsonTopic, Timestamp: sentAt, Value: []byte(`{"service": "from-json", "body": {"text": {"text": "hello"}},
			"traceContext": {"traceId": "t2", "traceSegmentId": "s2", "spanId": "3"}, "addedByShipper": true}`)},
		{Topic: jsonTopic, Value: []byte("a plain line")},
	})

	// The second group starts at the earliest offsets again, and must add nothing.
	for _, group := range []string{harness.Name("logs"), harness.Name("logs")} {
		db.MustRun(t, "run", "--drain", "--brokers", kafka.Addr(), "--group", group,
			"--topic", "", "--log-topic", protobufTopic, "--json-log-topic", jsonTopic)
		db.Want(t, fmt.Sprintf("from-json\t%d\thello\tt2\ts2\t3\nfrom-protobuf\t%[1]d\tGET:/ served in 10 ms\tt1\ts1\t0", sentAt.UnixMilli()),
			"SELECT service, toUnixTimestamp64Milli(time), body, trace_id, segment_id, span_id FROM logs ORDER BY service")
		db.Want(t, "ods_log\tundecodable\t1\t12\nods_log\tundecodable\t1\t2",
			"SELECT landing_table, reason, kafka_offset, length(content) FROM rejected_records ORDER BY length(content) DESC")
	}
}

func testLogIndexes(t *testing.T, db *harness.Database) {
	const total = 200_000
	db.Exec(t, `INSERT INTO dwd_log (time, trace_id, body)
		SELECT now64() - INTERVAL 2 DAY + toIntervalMillisecond(number), toString(number), if(number = 777, 'Deadlock found', 'served')
		FROM numbers(?)`, total)
	for _, condition := range []string{"trace_id = '777'", "hasToken(lower(body), 'deadlock')"} {
		if a := ask(t, db, "SELECT body FROM logs WHERE "+condition); len(a.Data) != 1 || a.Statistics.RowsRead > total/10 {
			t.Errorf("%s found %d rows by reading %d of %d", condition, len(a.Data), a.Statistics.RowsRead, total)
		}
	}
}

func testOwnLogTable(t *testing.T, db *harness.Database, table, view example) {
	logging := db.Server.Empty(t)
	inOwnDatabase := strings.NewReplacer("logging.", logging.Name+".", ";\n", "\n")
	db.Exec(t, inOwnDatabase.Replace(table.sql))
	logging.Exec(t, "INSERT INTO app_log VALUES (now() - 60, 'pay::billing', 'host1', 'error', 'the card was declined', ?)", failedOrder)

	dir := filepath.Join(t.TempDir(), "warehouse")
	db.MustRun(t, "init", dir)
	harness.Must(t, os.WriteFile(filepath.Join(dir, "views", "logs", "logs.sql"), []byte(inOwnDatabase.Replace(view.sql)), 0o644))
	db.MustRun(t, "migrate", "up", "--dir", dir)

	db.Want(t, "['the card was declined']\t['"+failedOrder+"']",
		"SELECT error_logs.message, error_logs.trace_id FROM incident("+lastHour+") WHERE service = 'pay::billing'")
}
