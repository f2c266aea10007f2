package faults

import (
	"fmt"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

func (r *rig) awaitLoaded(segments int) {
	r.Helper()
	r.db.WaitFor(r, segments, "SELECT sum(records) FROM loader_batches WHERE outcome = 'done'")
}

// One loader runs through it all.
func TestALoaderRunsOnThroughARestore(t *testing.T) {
	t.Parallel()
	backups := t.TempDir()
	server := harness.NewClickHouse(t, sandbox.ClickHouseOptions{ServerXML: harness.BackupsXML(backups)})
	r := newRigOn(t, server.Migrated(t), harness.SharedKafka(t), 2)
	backup := fmt.Sprintf("File('%s/first')", backups)
	drop := func() { server.Database("system").Exec(t, "DROP DATABASE "+r.db.Name+" SYNC") }
	l, sent := r.start(), 0
	send := func(count int) { r.send(count); sent += count }
	wantAll := func() {
		r.awaitLoaded(sent)
		r.wantExact()
		// Rejecting duplicates would hide a batch that landed twice. Logs have no such protection.
		r.db.Want(t, sent, "SELECT count() FROM ods_trace_segment")
	}
	send(100)
	wantAll()
	r.db.MustRun(t, "backup", backup)
	send(100)
	wantAll()

	harness.InTurn(t, "onto an empty server, with traffic", func(t *testing.T) {
		server.Kill()
		send(10)
		server.Dir = r.TempDir()
		harness.Must(t, server.Restart())
		r.db.MustRun(t, "restore", backup)
		send(10)
		wantAll()
	})
	for _, step := range []harness.Step{harness.OpenRequest, harness.GateAnswer, harness.InsertRequest, harness.InsertAnswer, harness.DoneRequest, harness.AdvanceRequest} {
		harness.InTurn(t, string(step), func(t *testing.T) {
			r.awaitCaughtUp()
			trap := l.trap(step)
			send(10)
			trap.Wait(t)
			drop()
			r.db.MustRun(t, "restore", backup)
			trap.Release()
			wantAll()
		})
	}
	harness.InTurn(t, "made again, with no traffic", func(t *testing.T) {
		r.awaitCaughtUp()
		drop()
		r.db.MustRun(t, "migrate", "up")
		wantAll()
	})
	r.db.MustRun(t, "check")
	l.Terminate(t).WantExit(t, 0, "as after a restore")
}

func TestAHoleFailsTheCheckUntilItIsFilled(t *testing.T) {
	r := newRig(t, 1)
	var next int64
	// passOver leaves a hole, as an operator does who moves the offsets.
	passOver := func(count int, comesBack bool) {
		if next += int64(count); comesBack {
			r.send(count)
		} else {
			r.kafka.ProduceSegments(t, r.topic, generate(count)...)
		}
		r.commit(next, 1)
		r.send(5)
		next += 5
		r.drain()
	}
	repair := []string{"check", "--repair", "--brokers", r.kafka.Addr(), "--batch-rows", "8"}
	passOver(3, false) // Where loading begins is no hole.
	passOver(20, true)
	r.db.Run(t, "check").WantExit(t, 1, "FOUND  check_holes", "20 offsets", "partition 0 offsets 8 to 27")
	r.db.MustRun(t, repair...).WantExit(t, 0, "offsets 8 to 27")
	r.wantExact()

	// Only the ledger has lost these.
	r.db.Exec(t, "DELETE FROM loader_attempts WHERE `ranges.first_offset` = [16]")
	wantFindings(t, r.db, "(SELECT table, 'today' AS day FROM check_holes)", "loading_holes today")
	r.db.MustRun(t, repair...)
	r.wantExact()

	passOver(4, false)
	r.db.Exec(t, "INSERT INTO acknowledged_gaps (gap_id, reason) SELECT gap_id, 'unwanted' FROM loading_holes")
	passOver(4, false)
	r.expire(next - 5)
	r.db.Run(t, repair...).WantExit(t, 1, "ok     check_holes", "FOUND  check_gaps", "offsets 42 to 45")
	r.wantExact()
}
