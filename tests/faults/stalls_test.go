package faults

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

const setAside = "SELECT count() FROM rejected_records WHERE reason = 'breaks_a_view'"

// The database is empty, so no record has shown that it can load.
func TestAFirstBatchOfMostlyBadRecordsGoesOn(t *testing.T) {
	r := newRig(t, 1)
	defer r.refusePoison()()
	for range 22 {
		r.kafka.ProduceSegments(t, r.topic, poison())
	}
	r.send(3)
	r.drain()
	r.db.Want(t, 22, setAside)
	r.db.WantExact(t, r.totals, "ods_trace_segment", "dwd_trace_topology")
	r.db.MustRun(t, "check")
}

func TestARecordThatCannotLandIsSetAside(t *testing.T) {
	r := newRig(t, 1)
	r.db.Exec(t, "ALTER TABLE ods_trace_segment ADD CONSTRAINT no_poison CHECK payload NOT LIKE '%poison%'")
	mend := sync.OnceFunc(func() { r.db.Exec(t, "ALTER TABLE ods_trace_segment DROP CONSTRAINT no_poison") })
	defer mend()
	bad := poison()
	r.send(2)
	r.kafka.ProduceSegments(t, r.topic, bad)
	r.send(3)
	r.drain().WantExit(t, 0, "smaller batches take its place", "set aside")
	r.db.Want(t, "2\t", "SELECT kafka_offset, content FROM rejected_records WHERE reason = 'breaks_a_view'")
	r.wantExact()
	r.db.MustRun(t, "check")

	mend()
	r.db.MustRun(t, "retry", "--brokers", r.kafka.Addr()).WantExit(t, 0, "1 loaded")
	r.totals.Add(bad)
	r.wantExact()
}

// Between two tries at the bad record, others keep loading well.
func TestASplitEndsUnderTraffic(t *testing.T) {
	r := newRig(t, 3)
	r.db.Exec(t, "ALTER TABLE ods_trace_segment ADD CONSTRAINT no_poison CHECK payload NOT LIKE '%poison%'")
	defer r.db.Exec(t, "ALTER TABLE ods_trace_segment DROP CONSTRAINT no_poison")
	r.kafka.ProduceRecords(t, []*kgo.Record{{Topic: r.topic, Partition: 2, Value: traffic.Marshal(poison())}})
	r.send(6)
	l := r.start()
	harness.Eventually(t, func() error {
		if r.send(3); r.db.Int(t, setAside) == 0 {
			return errors.New("the record is not set aside")
		}
		return nil
	})
	r.awaitCaughtUp()
	l.Terminate(t).WantExit(t, 0)
	r.db.Want(t, 1, setAside)
	r.wantExact()
}

func TestAFaultOfEveryRecordWaits(t *testing.T) {
	t.Parallel()
	r := newRigOn(t, harness.SharedClickHouse(t).Migrated(t), harness.SharedKafka(t), 1)
	r.db.Exec(t, "RENAME DICTIONARY environments TO away")
	r.send(3)
	l := r.start()
	l.WaitLog(t, "no record is set aside")
	r.db.MustRun(t, "check", "--repair", "--brokers", r.kafka.Addr()).WantExit(t, 0, "no record is set aside", "environments")
	r.db.Exec(t, "RENAME DICTIONARY away TO environments")
	r.awaitLoaded(3)
	r.db.Want(t, 0, "SELECT count() FROM ods_rejected")
	r.wantExact()
}

func TestABatchThatIsTooDearIsMadeSmaller(t *testing.T) {
	t.Parallel()
	server := harness.NewClickHouse(t, sandbox.ClickHouseOptions{})
	db := server.Migrated(t)
	// Memory is needed for each row of a block, as by a view that spreads a record over many rows.
	const dear = " ADD CONSTRAINT dear CHECK length(range(if(blockSize() > 20, 1000000, 1) + kafka_offset)) > 0"
	for table, said := range map[string]string{"ods_trace_segment": "smaller batches take its place", "dwd_trace_segment": "loads only in pieces"} {
		harness.InTurn(t, table, func(t *testing.T) {
			db.Truncate(t)
			r := newRigOn(t, db, harness.SharedKafka(t), 1)
			db.Exec(t, "ALTER TABLE "+table+dear)
			r.send(60)
			r.drain("--clickhouse", db.DSN()+"?max_memory_usage=300000000").WantExit(t, 0, "code: 241", said)
			db.Exec(t, "ALTER TABLE "+table+" DROP CONSTRAINT dear")
			db.Want(t, 0, "SELECT count() FROM ods_rejected")
			r.wantExact()
			db.MustRun(t, "check")
		})
	}
}

func TestAnExaminationThatFailsSaysSo(t *testing.T) {
	r := newRig(t, 1)
	r.leaveUnfinished(3)
	relay := r.db.Server.RelayHTTP(t, func(request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(bytes.Replace(body, []byte("TRUNCATE TABLE `"), []byte("TRUNCATE TABLE`_"), 1)))
	})
	r.db.Run(t, "check", "--repair", "--clickhouse", "http://"+relay+"/"+r.db.Name).WantExit(t, 1, "examine batch", "empty the scratch copy")
	r.drain()
	r.wantExact()
}

func TestASkippedViewHidesNoOtherFailure(t *testing.T) {
	r := newRig(t, 1)
	r.db.Exec(t, "CREATE TABLE mine (day Date) ENGINE = MergeTree PARTITION BY day ORDER BY day SETTINGS non_replicated_deduplication_window = 1000")
	// It is the first view of the inbox, so it fails before any built-in one.
	r.db.Exec(t, "CREATE MATERIALIZED VIEW a_mine_mv TO mine AS SELECT toDate(loaded_at) + throwIf(payload != '') AS day FROM ods_trace_segment")
	defer r.db.Exec(t, "DROP TABLE a_mine_mv, mine")
	l, sent := r.start(), 0
	for table, named := range map[string]string{
		"dwd_trace_segment": "detail", "dwd_trace_sql": "", "dwd_trace_topology": "",
		"dws_trace_app_min_state": "", "dws_trace_sql_min_state": "", "dws_trace_call_min_state": "",
	} {
		r.db.Exec(t, "ALTER TABLE "+table+" ADD CONSTRAINT closed CHECK 0")
		r.sendSegments(traffic.New(table).SQL("SELECT 1", 5).Segment())
		if named == "" {
			named = table
		}
		r.db.WaitFor(t, 1, "SELECT count() > 0 FROM loader_attempts WHERE state = 'failed' AND endsWith(error, ?)", "lack the batch: "+named)
		r.db.Want(t, sent, "SELECT sum(records) FROM loader_batches WHERE outcome = 'done'")
		r.db.Exec(t, "ALTER TABLE "+table+" DROP CONSTRAINT closed")
		sent++
		r.awaitLoaded(sent)
	}
	if log := l.Terminate(t).WantExit(t, 0).Output(); strings.Contains(log, "set aside: ") {
		t.Errorf("a record was set aside:\n%s", log)
	}
	r.wantExact()
}
