package faults

import (
	"testing"

	"skyhouse/tests/harness"
)

func TestAGapFailsTheCheckUntilItIsAcknowledged(t *testing.T) {
	r := newRig(t, 1)
	r.send(20)
	r.drain()
	r.kafka.ProduceSegments(t, r.topic, generate(20)...)
	r.send(5)
	r.expire(40)
	// As if the group's offsets had expired too.
	r.drain("--group", harness.Name("group")).WantExit(t, 0, "first=20 last=39")
	r.drain()
	r.wantExact()
	r.db.Run(t, "check", "--repair").WantExit(t, 1, "FOUND  check_gaps", "partition 0 offsets 20 to 39")
	r.db.Want(t, 1, "SELECT count() FROM loading_gaps")
	r.db.Exec(t, "INSERT INTO acknowledged_gaps (gap_id, reason) SELECT gap_id, 'known' FROM loading_gaps")
	r.db.MustRun(t, "check")
}

func TestAnEmptiedDatabaseIsLoadedAgain(t *testing.T) {
	r := newRig(t, 1)
	r.kafka.ProduceSegments(t, r.topic, generate(10)...)
	r.commit(10, 1)
	r.send(20)
	r.drain()
	r.db.Truncate(t)
	r.drain().WantExit(t, 0, "ahead of the ledger")
	r.wantExact()
}

func TestRepairReadsLostRowsFromKafka(t *testing.T) {
	r := newRig(t, 1)
	lose := func(tables ...string) {
		for _, table := range tables {
			r.db.Exec(t, "ALTER TABLE "+table+" DELETE WHERE kafka_offset >= 20 SETTINGS mutations_sync = 1")
		}
	}
	for range 2 {
		r.send(20)
		r.drain()
	}
	for range 2 {
		lose("ods_trace_segment", "dwd_trace_segment")
		r.db.MustRun(t, "check", "--repair", "--brokers", r.kafka.Addr()).WantExit(t, 0, "repaired: ods_trace_segment")
		r.wantExact()
	}

	// A table that has lost its token takes a replay again.
	for _, table := range []string{"ods_trace_segment", "dwd_trace_segment"} {
		r.db.Exec(t, "CREATE TABLE twin AS "+table)
		r.db.Exec(t, "ALTER TABLE twin DROP CONSTRAINT IF EXISTS before_deadline")
		r.db.Exec(t, "INSERT INTO twin SELECT * FROM "+table+" WHERE kafka_offset < 20 SETTINGS async_insert = 0")
		r.db.Exec(t, "ALTER TABLE "+table+" ATTACH PARTITION ? FROM twin", r.db.Scalar(t, "SELECT max(_partition_value.1) FROM twin"))
		r.db.Exec(t, "DROP TABLE twin")
	}
	r.db.Run(t, "check").WantExit(t, 1, "FOUND  check_landed_twice")
	r.db.MustRun(t, "check", "--repair")
	r.wantExact()

	lose("ods_trace_segment", "dwd_trace_segment")
	r.expire(30)
	r.db.Run(t, "check", "--repair", "--brokers", r.kafka.Addr()).WantExit(t, 1, "FOUND  check_gaps", "10 of its 20 records")
	r.db.Want(t, 30, "SELECT count() FROM dwd_trace_segment")
}

// restate rewrites the ledger, for a past that the broker cannot be made to have.
func (r *rig) restate(assignments string) {
	r.Helper()
	r.db.Exec(r, "ALTER TABLE loader_attempts UPDATE "+assignments+" WHERE 1 SETTINGS mutations_sync = 1")
}

func TestKafkaIsUpgradedFromBeforeTopicIDs(t *testing.T) {
	r := newRig(t, 1)
	r.send(20)
	r.drain()
	r.leaveUnfinished(10)
	r.drain()
	metadata, err := r.admin.Metadata(t.Context())
	harness.Must(t, err)
	withoutID := metadata.Cluster + "/" + r.topic
	r.restate("`ranges.stream_id` = ['" + withoutID + "']")
	r.commit(30, 1, map[string]any{"skyhouse": 1, "stream": withoutID})
	r.send(5)
	r.drain().WantExit(t, 0, "new identity")
	r.drain("--group", harness.Name("group"))
	r.wantExact()
}

// The ledger is made to say that ten more records were loaded under the old leader, which the new one never had.
func TestUncleanLeaderElection(t *testing.T) {
	t.Parallel()
	kafka := harness.NewFakeKafka(t)
	r := newRigOn(t, borrowDatabase(t), kafka, 1)
	r.send(20)
	r.drain()
	r.restate("`ranges.end_offset` = [30]")
	r.commit(30, 1, map[string]any{"skyhouse": 1, "stream": r.db.Scalar(t, "SELECT any(stream_id) FROM ods_trace_segment")})
	kafka.Fake().ShufflePartitionLeaders()
	r.send(15)
	r.drain().WantExit(t, 0, "new identity", "from_offset=20")
	r.send(5)
	r.drain()
	r.drain("--group", harness.Name("group"))
	r.wantExact()
	r.db.MustRun(t, "check")
}
