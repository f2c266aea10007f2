package inspect

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

// Each step goes on from the one before. The server is private, since a function changes.
func TestRetry(t *testing.T) {
	t.Parallel()
	db, kafka := harness.NewClickHouse(t, sandbox.ClickHouseOptions{}).Migrated(t), harness.SharedKafka(t)
	topic, logTopic := kafka.NewTopic(t, 1), kafka.NewTopic(t, 1)
	retry := func(flags ...string) harness.Command {
		return db.Command(append([]string{"retry", "--brokers", kafka.Addr()}, flags...)...)
	}
	ofSize := func(bytes int) *traffic.Segment {
		return traffic.New("shop::dc1::orders").SQL("SELECT '"+strings.Repeat("x", bytes)+"'", 1).Segment()
	}
	good, expired, large, huge, alsoLarge := ofSize(1), ofSize(6000), ofSize(6000), ofSize(9000), ofSize(6000)
	var early []*traffic.Segment
	for range 4 {
		early = append(early, traffic.New("shop::dc1::orders").SQL("SELECT 1", 1).At(time.Now().Add(30*time.Hour)).Segment())
	}
	kafka.ProduceSegments(t, topic, slices.Concat([]*traffic.Segment{expired, good, large, huge, alsoLarge}, early)...)
	kafka.Produce(t, topic, []byte("\xff garbage"), nil)
	kafka.Produce(t, logTopic, traffic.MarshalLog(traffic.Logs(early[0])[0]))
	const records = 11
	drain := func() { db.Drain(t, kafka, topic, "--log-topic", logTopic, "--max-record-bytes", "5000") }
	drain()
	totals := harness.NewTotals(good)

	// wantRejected also wants every record in exactly one place, and every table exact.
	wantRejected := func(t *testing.T, want string) {
		t.Helper()
		db.Want(t, want, "SELECT arrayStringConcat(groupArray(concat(n, ' ', reason)), ', ') FROM (SELECT reason, count() AS n FROM rejected_records GROUP BY reason ORDER BY reason)")
		db.Want(t, fmt.Sprintf("%d\t%[1]d", records), `SELECT count(), uniqExact(kafka_offset) FROM (
			SELECT kafka_topic, kafka_offset FROM dwd_trace_segment UNION ALL SELECT kafka_topic, kafka_offset FROM rejected_records
		) WHERE kafka_topic = ?`, topic)
		db.WantExact(t, totals)
	}
	step := func(name string, test func(*testing.T)) {
		if !t.Run(name, test) {
			t.FailNow()
		}
	}

	step("nothing is mended", func(t *testing.T) {
		const contents = "SELECT kafka_topic, kafka_offset, kafka_time, reason, hex(content) FROM rejected_records ORDER BY ALL"
		before := db.Text(t, contents)
		// What was kept whole stays whole under a lower limit.
		retry("--max-record-bytes", "4").Run(t).WantExit(t, 0,
			"11 rejected records: 0 loaded, 6 set aside again, 5 not tried", "5 in_the_future", "4 too_large: still above --max-record-bytes", "1 empty")
		db.Want(t, before, contents)
	})

	step("a batch that is finished after a stop counts once in the summary", func(t *testing.T) {
		db.Exec(t, "ALTER TABLE ods_rejected ADD CONSTRAINT refuse CHECK reason = ''")
		process := retry("--reason", "undecodable").Start(t)
		process.WaitLog(t, "refuse")
		process.Terminate(t).WantExit(t, 1, "interrupted")
		db.Want(t, 1, "SELECT count() FROM unfinished_batches")
		db.Exec(t, "ALTER TABLE ods_rejected DROP CONSTRAINT refuse")
		retry("--reason", "undecodable").Run(t).WantExit(t, 0, "1 rejected records: 0 loaded, 1 set aside again")
	})

	step("too_large comes from Kafka again", func(t *testing.T) {
		var before kadm.Offsets
		before.AddOffset(topic, 0, 1, -1)
		_, err := kafka.Admin(t).DeleteRecords(harness.Context(t), before)
		harness.Must(t, err)
		retry("--reason", "too_large", "--max-record-bytes", "8000").Run(t).WantExit(t, 0,
			"4 rejected records: 2 loaded", "1 too_large: still above", "1 too_large: only the head was kept, and Kafka no longer has the record")
		totals.Add(large, alsoLarge)
		wantRejected(t, "1 empty, 5 in_the_future, 2 too_large, 1 undecodable")
	})

	folder := harness.NewWarehouse(t)
	folder.Edit(t, "views/functions/skyhouse_time_problem.sql", "24 HOUR", "48 HOUR")
	db.MustRun(t, "migrate", "up", "--dir", folder.Dir)

	step("killed when some tables have a batch, and run again twice at once", func(t *testing.T) {
		db.Exec(t, "ALTER TABLE dws_trace_app_min_state ADD CONSTRAINT refuse CHECK request_count = 0")
		process := retry("--reason", "in_the_future", "--batch-rows", "2").Start(t)
		process.WaitLog(t, "refuse")
		process.Kill()
		db.Exec(t, "ALTER TABLE dws_trace_app_min_state DROP CONSTRAINT refuse")
		drain() // A loader leaves that batch alone.

		first, second := retry("--batch-rows", "1").Start(t), retry("--batch-rows", "3").Start(t)
		first.Wait(t).WantExit(t, 0)
		second.Wait(t).WantExit(t, 0)
		totals.Add(append(early, huge)...)
		wantRejected(t, "1 empty, 1 too_large, 1 undecodable")
		db.Want(t, 1, "SELECT count() FROM dwd_log")
		db.MustRun(t, "check")
	})

	step("a batch that another run overtook before it could give way", func(t *testing.T) {
		db.Exec(t, `INSERT INTO loader_attempts
			SELECT * REPLACE (loaded_at + toIntervalMillisecond(1) AS loaded_at, 'open' AS state)
			FROM (SELECT * FROM loader_attempts WHERE state = 'done' AND landing_table = 'ods_trace_segment' ORDER BY loaded_at DESC LIMIT 1)`)
		db.Want(t, 1, "SELECT count() FROM unfinished_batches")
		retry("--reason", "in_the_future").Run(t).WantExit(t, 0)
		db.Want(t, 0, "SELECT count() FROM unfinished_batches")
		wantRejected(t, "1 empty, 1 too_large, 1 undecodable")
	})

	step("JSON on a protobuf topic", func(t *testing.T) {
		kafka.Produce(t, topic, traffic.JSON(traffic.New("shop::dc1::orders").ID("as-json").Segment()))
		drain()
		db.Exec(t, "INSERT INTO ods_rejected (landing_table, loaded_at, batch_id, reason) VALUES ('ods_log', now() - 1, 'never-done', 'undecodable')")
		retry("--reason", "undecodable").Run(t).WantExit(t, 0, "3 rejected records: 1 loaded, 1 set aside again", "1 in a batch that is not done")
		db.Want(t, records, "SELECT kafka_offset FROM dwd_trace_segment WHERE segment_id = 'as-json'")
	})

	step("what cannot be had whole is reported", func(t *testing.T) {
		db.MustRun(t, "load", segmentFile(t, ofSize(6000)), "--max-record-bytes", "5000")
		db.Run(t, "retry", "--reason", "too_large", "--brokers", fmt.Sprint("127.0.0.1:", harness.ReservePort(t))).WantExit(t, 1,
			"0 loaded", "1 too_large: only the head was kept, and the rest is in the file", "Kafka could not be read", "check --brokers")
		db.Want(t, 2, "SELECT count() FROM rejected_records WHERE reason = 'too_large'")
	})
}
