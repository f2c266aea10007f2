package recipes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// oldTables are those of an older pipeline: plain tables, with a row for each time that it flushed a minute.
var oldTables = []string{
	`dwd_trace_segment (trace_id String, segment_id String, spans String, service_instance_id String,
		app_code String, data_center String, service_name String, start_time DateTime64(3)) ENGINE = MergeTree ORDER BY (start_time, trace_id)`,
	`dws_trace_app_min (time DateTime, app_code String, request_count Int64, error_count Int64, timeout_count Int64,
		avg_used_time Int64, max_used_time Int64) ENGINE = MergeTree ORDER BY time`,
	`dws_trace_sql_min (time DateTime, app_code String, data_center String, service_name String, ip String, sql_statement String,
		request_count Int64, error_count Int64, avg_used_time Int64, max_used_time Int64) ENGINE = MergeTree ORDER BY time`,
	`dwd_trace_topology (source String, target String, time Int64) ENGINE = MergeTree ORDER BY (source, target)`,
}

func testMoveOver(t *testing.T, db *harness.Database, recipe harness.Page) {
	stored := slices.Collect(traffic.Generate(traffic.Options{Seed: 1, Count: 60, From: time.Now().Add(-50 * time.Hour), Period: 48 * time.Hour}))
	stored = append(stored, traffic.New(`pay::bil"ling`).Segment(), traffic.New("legacy").Segment())
	unread := slices.Collect(traffic.Generate(traffic.Options{Seed: 2, Count: 20}))

	kafka := harness.SharedKafka(t)
	topic, group := kafka.NewTopic(t, 2), harness.Name("old")
	kafka.ProduceSegments(t, topic, stored...)
	ends, err := kafka.Admin(t).ListEndOffsets(harness.Context(t), topic)
	harness.Must(t, err)
	var committed kadm.Offsets
	ends.Each(func(end kadm.ListedOffset) { committed.AddOffset(topic, end.Partition, end.Offset, -1) })
	harness.Must(t, kafka.Admin(t).CommitAllOffsets(harness.Context(t), group, committed))
	kafka.ProduceSegments(t, topic, unread...)

	db.Server.Database("default").Exec(t, "CREATE DATABASE obs_dw")
	for _, table := range oldTables {
		db.Exec(t, "CREATE TABLE "+table)
	}
	db.Exec(t, "INSERT INTO dwd_trace_segment FORMAT JSONCompactEachRow "+oldDetailRows(t, stored))
	longAgo, lately := time.Now().AddDate(0, 0, -20).Truncate(time.Minute).Unix(), time.Now().Truncate(time.Minute).Unix()
	db.Exec(t, "INSERT INTO dws_trace_app_min VALUES (?, 'shop', 3, 1, 0, 10, 20), (?, 'shop', 1, 0, 1, 50, 50), (?, 'shop', 9, 9, 9, 9, 9)", longAgo, longAgo, lately)
	db.Exec(t, "INSERT INTO dws_trace_sql_min VALUES (?, 'shop', 'dc1', 'orders', '10.0.0.1', 'COMMIT', 4, 1, 7, 9)", longAgo)
	db.Exec(t, "INSERT INTO dwd_trace_topology VALUES ('0', 'retired', 1700000000), ('0', 'retired', 1600000000)")

	recipe = recipe.Replace(t, "localhost:8123", db.Server.HTTPAddr(), "kafka:9092", kafka.Addr(), "sw-trace-segments", topic, "old-pipeline", group,
		"2026-03-02", time.Now().UTC().AddDate(0, 0, -6).Format(time.DateOnly))
	follow(t, db, recipe)
	for _, statement := range harness.Some(t, recipe.Statements()[1:]) { // They are said to be safe to repeat.
		db.Exec(t, statement)
	}

	db.Want(t, "4\t1\t1\t20\t50", "SELECT request_count, error_count, timeout_count, avg_used_time, max_used_time FROM dws_trace_app_min WHERE time = ?", longAgo)
	db.Want(t, "COMMIT\t4\t7\t7", "SELECT sql_statement, request_count, avg_used_time, p95_used_time FROM dws_trace_sql_min WHERE time = ?", longAgo)
	db.Want(t, 1600000000, "SELECT time FROM dwd_trace_topology FINAL WHERE target = 'retired'")

	// Less what was copied, every table is as if Skyhouse had read the topic from its start.
	day := time.Unix(longAgo, 0).UTC().Format(time.DateOnly)
	db.Exec(t, "ALTER TABLE dws_trace_app_min_state DROP PARTITION ?", day)
	db.Exec(t, "ALTER TABLE dws_trace_sql_min_state DROP PARTITION ?", day)
	db.Exec(t, "DELETE FROM dwd_trace_topology WHERE target = 'retired'")
	db.WantExact(t, harness.NewTotals(slices.Concat(stored, unread)...))
}

func oldDetailRows(t *testing.T, segments []*traffic.Segment) string {
	var rows strings.Builder
	for _, segment := range segments {
		var parsed struct{ Spans json.RawMessage }
		harness.Must(t, json.Unmarshal(traffic.JSON(segment), &parsed))
		parts := strings.SplitN(segment.Service, "::", 3)
		if len(parts) < 3 { // The parts that a short name lacks come just before the last.
			parts = slices.Insert(parts, len(parts)-1, make([]string, 3-len(parts))...)
		}
		start, _ := traffic.TimeRange([]*traffic.Segment{segment})
		harness.Must(t, json.NewEncoder(&rows).Encode([]string{
			segment.TraceId, segment.TraceSegmentId, string(parsed.Spans), segment.ServiceInstance, parts[0], parts[1], parts[2], fmt.Sprint(start.Unix()),
		}))
	}
	return rows.String()
}
