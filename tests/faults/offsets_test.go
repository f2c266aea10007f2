package faults

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

func (r *rig) recreateTopic(partitions int, configs map[string]*string) {
	r.Helper()
	_, err := r.admin.DeleteTopic(r.Context(), r.topic)
	harness.Must(r, err)
	harness.Eventually(r, func() error { return sandbox.CreateTopic(r.Context(), r.kafka.Addr(), r.topic, partitions, configs) })
}

// expire removes the first records of partition 0, as retention does.
func (r *rig) expire(before int64) {
	r.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(r.topic, 0, before, -1)
	deleted, err := r.admin.DeleteRecords(r.Context(), offsets)
	harness.Must(r, err)
	harness.Must(r, deleted.Error())
}

// The new topic gives the same offsets to other records.
func TestTopicRecreated(t *testing.T) {
	r := newRig(t, 1)
	r.send(60)
	l := r.start()
	r.awaitCaughtUp()
	r.recreateTopic(1, nil)
	r.send(60)
	r.db.WaitFor(t, 120, "SELECT sum(records) FROM loader_batches WHERE outcome = 'done'")
	l.Terminate(t).WantExit(t, 0)

	r.recreateTopic(2, nil)
	r.send(150)
	r.drain()
	r.wantExact()
}

func TestOffsetsReset(t *testing.T) {
	r := newRig(t, 1)
	r.send(20)
	r.drain()

	// Forwards, past records that must not be loaded yet and past a batch that must be finished.
	r.leaveUnfinished(20)
	skipped := generate(20)
	r.kafka.ProduceSegments(t, r.topic, skipped...)
	r.commit(60, 1)
	r.send(20)
	r.drain()
	r.wantExact()

	// Backwards: only the hole is loaded.
	r.totals.Add(skipped...)
	r.send(20)
	r.commit(5, 1)
	r.drain()
	r.wantExact()
}

func TestOffsetsExpireUnderAnUnfinishedBatch(t *testing.T) {
	r := newRig(t, 1)
	batch := r.leaveUnfinished(60)
	r.expire(10)
	r.send(30)
	r.command("--drain").Run(t).WantExit(t, 1, "offsets 0 to 59 expired from Kafka", "skyhouse abandon "+batch)
	r.db.Run(t, "abandon", "no'such").WantExit(t, 1, "no unfinished batch")
	r.db.MustRun(t, "abandon", batch).WantExit(t, 0, "60 of its 60 records", "skyhouse check")
	r.drain()

	// The advice, followed: the first table named may explain the others.
	for round := 0; ; round++ {
		report := r.db.Run(t, "check")
		if report.ExitCode == 0 {
			break
		}
		report.WantExit(t, 1, "FOUND")
		if round == 3 {
			t.Fatalf("rebuilding does not end the findings:\n%s", report.Output())
		}
		for line := range strings.Lines(report.Stdout) {
			if cells := strings.Fields(line); strings.HasPrefix(line, "  dw") {
				r.db.MustRun(t, "rebuild", cells[0], "--from", cells[1], "--to", cells[1])
			}
		}
	}
	r.wantExact()
}

func TestOffsetsExpireUnderABatchThatReachedNoTable(t *testing.T) {
	t.Parallel()
	prepare := func(t *testing.T) *rig {
		r := newRig(t, 1)
		r.kafka.ProduceSegments(t, r.topic, generate(10)...)
		r.send(50)
		return r
	}
	t.Run("only intended", func(t *testing.T) {
		r := prepare(t)
		r.crashAt(harness.IntentAnswer)
		r.expire(10)
		r.drain().WantExit(t, 0, "offsets expired from Kafka", "first=0 last=9", "dropping the intent")
		r.wantExact()
	})
	t.Run("begun", func(t *testing.T) {
		r := prepare(t)
		r.crashAt(harness.InsertRequest, "--insert-timeout", "1h")
		r.expire(10)
		batch := r.db.Scalar(t, "SELECT batch_id FROM unfinished_batches")
		r.db.Run(t, "abandon", batch).WantExit(t, 1, "a loader may be inserting")
		r.db.Exec(t, "INSERT INTO loader_attempts SELECT * REPLACE (now64(6) AS recorded_at, now64(3) AS not_after) FROM loader_attempts")
		r.db.MustRun(t, "abandon", batch).WantExit(t, 0, "0 of its 60 records", "loaded anew")
		r.drain()
		r.wantExact()
	})
}

// Markers and aborted records leave gaps, also at the end of a partition.
func TestTransactions(t *testing.T) {
	r := newRig(t, 2)
	producer := r.kafka.Client(t, kgo.TransactionalID(r.topic), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	transact := func(ends ...kgo.TransactionEndTry) {
		for _, end := range ends {
			harness.Must(t, producer.BeginTransaction())
			var records []*kgo.Record
			for _, segment := range generate(10) {
				records = append(records, &kgo.Record{Topic: r.topic, Value: traffic.Marshal(segment)})
				if end == kgo.TryCommit {
					r.totals.Add(segment)
				}
			}
			harness.Must(t, producer.ProduceSync(t.Context(), records...).FirstErr())
			harness.Must(t, producer.EndTransaction(t.Context(), end))
		}
	}
	transact(kgo.TryAbort, kgo.TryCommit, kgo.TryAbort, kgo.TryCommit)
	r.crashAt(harness.InsertAnswer)
	transact(kgo.TryCommit, kgo.TryAbort)
	l := r.start()
	r.awaitCaughtUp()
	l.Terminate(t).WantExit(t, 0, "replaying")
	r.commit(0, 2)
	r.drain()
	r.wantExact()
	r.db.Want(t, 0, "SELECT count() FROM ods_rejected")
}

// It runs on kfake, which compacts when asked.
func TestCompaction(t *testing.T) {
	t.Parallel()
	r := newRigOn(t, borrowDatabase(t), harness.NewFakeKafka(t), 1)
	r.recreateTopic(1, map[string]*string{"cleanup.policy": new("compact")})
	sendKeyed := func(keys string) (segments []*traffic.Segment) {
		segments = generate(len(keys))
		for i, segment := range segments {
			r.kafka.ProduceRecords(t, []*kgo.Record{{Topic: r.topic, Key: []byte{keys[i]}, Value: traffic.Marshal(segment)}})
		}
		r.kafka.Fake().Compact()
		return segments
	}
	s := sendKeyed("abcbdcef")
	r.totals.Add(s[0], s[3], s[4], s[5], s[6], s[7])
	r.crashAt(harness.InsertAnswer)
	r.totals.Add(sendKeyed("gh")...)
	r.drain().WantExit(t, 0, "replaying")
	r.wantExact()

	sendKeyed("ijk")
	r.crashAt(harness.InsertAnswer)
	sendKeyed("jl")
	r.command("--drain").Run(t).WantExit(t, 1, "compaction removed some of its records")
}

// Their ranges would take several times the 4,096 bytes of one commit's metadata.
func TestManyPartitions(t *testing.T) {
	const partitions = 300
	r := newRig(t, partitions)
	r.send(partitions)
	r.crashAt(harness.InsertAnswer, "--batch-rows", fmt.Sprint(partitions), "--batch-wait", "1m")
	r.db.Want(t, partitions, "SELECT max(length(ranges.partition)) FROM loader_attempts")
	r.send(100)
	r.drain()
	r.wantExact()
}

func TestLogsAndSegmentsTogether(t *testing.T) {
	r := newRig(t, 2)
	topic := r.kafka.NewTopic(t, 2)
	sendLogs := func() {
		var values [][]byte
		for _, log := range traffic.Logs(generate(30)...) {
			r.totals.AddLogs(log)
			values = append(values, traffic.MarshalLog(log))
		}
		r.kafka.Produce(t, topic, values...)
	}
	sendLogs()
	r.crashAt(harness.InsertAnswer, "--log-topic", topic)
	sendLogs()
	r.send(30)
	r.drain("--log-topic", topic)
	r.wantExact()

	wantFindings(t, r.db, "check_detail_against_landing")
	day := r.db.Scalar(t, "SELECT toDate(max(time), 'UTC') FROM dwd_log")
	r.db.Exec(t, "ALTER TABLE dwd_log DROP PARTITION ?", day)
	wantFindings(t, r.db, "check_detail_against_landing", "dwd_log "+day)
}
