package faults

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

var waiver = regexp.MustCompile(`INSERT INTO acknowledged_gaps .*?'REASON'\)`)

func TestNoReloadUndoesARuleOrAnErasure(t *testing.T) {
	t.Parallel()
	backups := t.TempDir()
	server := harness.NewClickHouse(t, sandbox.ClickHouseOptions{ServerXML: harness.BackupsXML(backups)})
	r := newRigOn(t, server.Migrated(t), harness.SharedKafka(t), 1)
	backup := fmt.Sprintf("File('%s/first')", backups)
	restore := func() {
		server.Database("system").Exec(t, "DROP DATABASE "+r.db.Name+" SYNC")
		r.db.MustRun(t, "restore", backup)
	}
	const rule, inClear = "INSERT INTO setting_mask_rules (kind, pattern) VALUES ('text', ?)", "SELECT countIf(payload LIKE '%hush1%') FROM ods_trace_segment"
	r.db.Exec(t, rule, "older than the backup")
	r.send(3)
	r.drain()
	r.db.MustRun(t, "backup", backup)
	r.sendSegments(traffic.New("orders").Endpoint("/u/hush1").Segment())
	r.drain()

	// With nothing newer than the backup, nobody is asked.
	restore()
	l := r.start()
	r.awaitLoaded(4)

	// The loader has nothing to load, and still tells Kafka of the erasure.
	r.db.MustRun(t, "erase", "hush1", "--yes")
	erasedAt := r.db.Scalar(t, "SELECT erased_at FROM loader_gate")
	harness.Eventually(t, func() error {
		commits, err := r.admin.FetchOffsets(t.Context(), r.group)
		if commit, _ := commits.Lookup(r.topic, 0); err == nil && !strings.Contains(commit.Metadata, erasedAt) {
			return fmt.Errorf("the commit says %s", commit.Metadata)
		}
		return err
	})

	for _, table := range []string{"ods_trace_segment", "dwd_trace_segment"} {
		r.db.Exec(t, "DELETE FROM "+table+" WHERE kafka_offset = 3")
	}
	repair := []string{"check", "--repair", "--brokers", r.kafka.Addr()}
	r.db.Run(t, repair...).WantExit(t, 1, "--despite-erasures")
	r.db.Want(t, 0, inClear)
	r.db.MustRun(t, append(repair, "--despite-erasures")...)
	r.db.Want(t, 1, inClear)

	restore()
	l.WaitLog(t, "lacks a mask rule or an erasure")
	r.command("--from", "2020-01-01T00:00:00Z").Run(t).WantExit(t, 1, "lacks a mask rule or an erasure")
	// A rule alone is no word to go on: there may have been more.
	r.db.Exec(t, rule, "hush1")
	l.Terminate(t).WantExit(t, 0)
	refusal := r.command("--drain").Run(t).WantExit(t, 1, "lacks a mask rule or an erasure")
	r.db.Want(t, 3, "SELECT count() FROM ods_trace_segment")
	r.db.Exec(t, waiver.FindString(refusal.Output()))
	r.drain()
	r.db.Want(t, 0, inClear)
	r.wantExact()
}
