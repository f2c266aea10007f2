package faults

import (
	"bytes"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"skyhouse/tests/harness"
)

// One process rides out every cause in turn.
func TestClickHouseRefusesForAWhile(t *testing.T) {
	r := newRig(t, 2)
	l := r.start("--clickhouse", r.db.DSN()+"?max_memory_usage=500000000")

	const alter = "ALTER TABLE dwd_trace_segment "
	for _, c := range []struct{ cause, begin, end string }{
		{"is violated", alter + "ADD CONSTRAINT never CHECK latency < 0", alter + "DROP CONSTRAINT never"},
		{"Too many parts", alter + "MODIFY SETTING max_parts_in_total = 1", alter + "RESET SETTING max_parts_in_total"},
		{"memory limit", alter + "ADD CONSTRAINT greedy CHECK arraySum(range(toUInt64(latency) + 15000000)) > 0", alter + "DROP CONSTRAINT greedy"},
	} {
		r.db.Exec(t, c.begin)
		r.send(30)
		l.WaitLog(t, c.cause)
		r.db.WaitFor(t, 1, "SELECT count() FROM status_waiting WHERE position(waits_on, ?) > 0 AND since <= now()", c.cause)
		r.db.Exec(t, c.end)
		r.awaitCaughtUp()
	}
	l.Terminate(t).WantExit(t, 0)
	r.wantExact()
	r.db.Want(t, 0, "SELECT count() FROM rejected_records")
}

// The insert's answer is overdue for longer than the session lasts.
func TestSlowClickHouseDoesNotCostThePlaceInTheGroup(t *testing.T) {
	r := newRig(t, 1)
	r.send(30)
	l, _ := r.stallAt(harness.InsertAnswer, "--insert-timeout", "4s", "--session-timeout", "7s")
	before := r.members()
	l.WaitLog(t, "step failed, retrying")
	r.awaitCaughtUp()
	if after := r.members(); len(before) != 1 || !slices.Equal(before, after) {
		t.Errorf("the members were %v and are %v", before, after)
	}
	r.wantExact()
}

func TestMemoryStaysBoundedWhileTheBacklogGrows(t *testing.T) {
	const backlog, size = 200, 512 << 10
	r := newRig(t, 1)
	defer r.breakTable()()
	r.send(30)
	l, page := r.startServing()
	page.await("/readyz", 503, "retrying: insert")
	page.await("/metrics", 200, `skyhouse_waiting_seconds{on="retrying: insert"}`)
	before := page.metric("process_resident_memory_bytes")
	for range backlog / 20 {
		records := make([]*kgo.Record, 20)
		for i := range records {
			records[i] = &kgo.Record{Topic: r.topic, Value: make([]byte, size)}
		}
		r.kafka.ProduceRecords(t, records, kgo.ProducerBatchCompression(kgo.NoCompression()))
	}
	page.await("/metrics", 200, `skyhouse_partition_lag{partition="0",topic="`+r.topic+`"} 230`)
	l.WaitLog(t, "pause=3.2s")
	if growth := page.metric("process_resident_memory_bytes") - before; growth > backlog*size/2 {
		t.Errorf("memory grew by %.0f bytes under a backlog of %d", growth, backlog*size)
	}
	page.await("/healthz", 200, "ok")
	l.Kill()
}

func TestBatchesAreBoundedByRowsAndBytes(t *testing.T) {
	r := newRig(t, 3)
	r.send(60)
	r.drain("--batch-rows", "25", "--batch-wait", "1h")
	r.db.Want(t, "[10,25,25]", "SELECT arraySort(groupArray(records)) FROM loader_batches")
	r.send(60)
	r.drain("--batch-bytes", "70000", "--batch-wait", "1h")
	r.db.Want(t, "1\t1", `SELECT count() > 1, max(bytes - largest) < 70000 FROM (
		SELECT sum(length(payload)) AS bytes, max(length(payload)) AS largest FROM ods_trace_segment WHERE kafka_offset >= 20 GROUP BY batch_id)`)
	r.wantExact()
}

func TestBatchesKeepTheirSizeOverHTTP(t *testing.T) {
	r := newRig(t, 1)
	r.kafka.Produce(t, r.topic, slices.Repeat([][]byte{bytes.Repeat([]byte{0xff}, 1000)}, 10)...)
	flags := []string{"--clickhouse", r.db.HTTPDSN(), "--batch-bytes", "20000"}
	r.drain(flags...)
	r.db.MustRun(t, append([]string{"retry"}, flags...)...)
	r.db.Want(t, "[10,10]", "SELECT groupArray(records) FROM loader_batches")
}

// Either partition alone could fill three fetches, and more than a batch.
func TestBacklogIsReadFromPartitionsInStep(t *testing.T) {
	r := newRig(t, 2)
	for range 30 {
		r.kafka.ProduceRecords(t, []*kgo.Record{
			{Topic: r.topic, Partition: 0, Value: make([]byte, 1000)},
			{Topic: r.topic, Partition: 1, Value: make([]byte, 1000)},
		}, kgo.ProducerBatchCompression(kgo.NoCompression()))
	}
	r.drain("--fetch-bytes", "10000", "--batch-rows", "20", "--batch-wait", "1h")
	r.db.Want(t, "[2,2,2]", `SELECT groupArray(partitions)
		FROM (SELECT uniqExact(kafka_partition) AS partitions FROM ods_trace_segment GROUP BY batch_id)`)
}

// Each fetch brings one send, and the wait is over after the first.
func TestBacklogFillsABatchPastItsWait(t *testing.T) {
	r := newRig(t, 1)
	for range 40 {
		r.send(2)
	}
	r.drain("--batch-wait", "1ns", "--fetch-bytes", "1")
	if batches := r.db.Int(t, "SELECT count() FROM loader_batches"); batches > 10 {
		t.Errorf("a backlog of 40 fetches made %d batches", batches)
	}
	r.wantExact()
}

func TestSIGTERMFinishesTheBatch(t *testing.T) {
	r := newRig(t, 1)
	r.send(30)
	l, trap := r.stallAt(harness.InsertData, "--session-timeout", "5m")
	l.Signal(syscall.SIGTERM)
	l.WaitLog(t, "stopping")
	trap.Release()
	l.Wait(t).WantExit(t, 0)
	r.awaitCaughtUp()
	r.awaitMembers(0)
	r.wantExact()
}

func TestSIGTERMLeavesABatchThatHangs(t *testing.T) {
	r := newRig(t, 1)
	r.send(30)
	l, _ := r.stallAt(harness.InsertAnswer)
	signalled := time.Now()
	l.Terminate(t).WantExit(t, 0)
	if took := time.Since(signalled); took > 30*time.Second {
		t.Errorf("it took %s to stop", took)
	}
	r.send(30)
	r.drain().WantExit(t, 0, "replaying")
	r.wantExact()
}
