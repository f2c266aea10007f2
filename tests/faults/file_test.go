package faults

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func (r *rig) writeFile(count int) string {
	segments := generate(count)
	r.totals.Add(segments...)
	path := filepath.Join(r.TempDir(), "segments.pb")
	harness.Must(r, traffic.WriteDelimited(path, slices.Values(segments)))
	return path
}

// stallLoadAt starts `skyhouse load` and returns when its first batch is held at the step.
func (r *rig) stallLoadAt(step harness.Step, args ...string) (*loader, *harness.Trap) {
	r.Helper()
	l := r.newLoader()
	trap := l.trap(step)
	l.Process = harness.Start(r, append([]string{"load", "--clickhouse", l.dsn()}, args...)...)
	trap.Wait(r)
	return l, trap
}

func TestFileLoadKilledAndRunAgainWithOtherFlags(t *testing.T) {
	r := newRig(t, 1)
	file := r.writeFile(100)
	process, trap := r.stallLoadAt(harness.InsertAnswer, file, "--batch-rows", "40")
	process.Kill()
	trap.Cut()
	r.db.MustRun(t, "load", file, "--batch-rows", "35")
	r.wantExact()

	// With tokens of no use, as when the window has moved on, only the ledger knows the file.
	l := r.newLoader()
	l.clickHouse.SwitchOffDeduplication()
	harness.Run(t, "load", file, "--clickhouse", l.dsn()).WantExit(t, 0, "0 loaded, 0 set aside, 100 already loaded")
	r.wantExact()
}

func TestFileLoadedTwiceAtOnce(t *testing.T) {
	r := newRig(t, 1)
	file := r.writeFile(100)
	slow, trap := r.stallLoadAt(harness.OpenRequest, file, "--batch-rows", "40")
	r.db.MustRun(t, "load", file)
	trap.Release()
	slow.Wait(t).WantExit(t, 0, "100 records: 0 loaded, 0 set aside, 100 already loaded")
	r.wantExact()
}

func TestFileLoadReportsRejectionsOfABatchThatAnotherFinished(t *testing.T) {
	r := newRig(t, 1)
	file := filepath.Join(r.TempDir(), "segments.json")
	harness.Must(t, os.WriteFile(file, []byte(`{"service": "orders"}`), 0o600))
	first, finishing := r.stallLoadAt(harness.DoneRequest, file)
	second, replaying := r.stallLoadAt(harness.OpenRequest, file)
	finishing.Release()
	first.Wait(t).WantExit(t, 0, "0 loaded, 1 set aside")
	replaying.Release()
	second.Wait(t).WantExit(t, 0, "0 loaded, 1 set aside")
}

// stallOvertakenLoad returns when a load of 100 records has opened its one batch, half of which a rival has finished.
func (r *rig) stallOvertakenLoad(file string) (*loader, *harness.Trap) {
	r.Helper()
	slow := r.startRivalLoad(file)
	other, inserted := r.stallLoadAt(harness.InsertAnswer, file, "--batch-rows", "50")
	secondHalf := other.trap(harness.OpenRequest)
	inserted.Release()
	secondHalf.Wait(r)
	other.Kill()
	secondHalf.Cut()
	return slow.loader, slow.advanceTo(harness.GateAnswer)
}

func TestFileLoadKilledJustBeforeGivingWay(t *testing.T) {
	r := newRig(t, 1)
	file := r.writeFile(100)
	process, _ := r.stallOvertakenLoad(file)
	process.Kill()
	r.db.MustRun(t, "load", file).WantExit(t, 0, "50 loaded, 0 set aside, 50 already loaded")
	r.wantExact()
}

func TestFileLoadGoesOnWhenARivalGaveItsBatchUp(t *testing.T) {
	r := newRig(t, 1)
	file := r.writeFile(100)
	process, opened := r.stallOvertakenLoad(file)
	r.db.MustRun(t, "load", file)
	opened.Cut()
	process.Wait(t).WantExit(t, 0, "0 loaded, 0 set aside, 100 already loaded")
	r.wantExact()
}

func TestUnfinishedBatchThatMayHaveLeftTheWindow(t *testing.T) {
	r := newRig(t, 1)
	batch := r.leaveUnfinished(60)
	r.db.Exec(t, "ALTER TABLE dwd_trace_sql MODIFY SETTING non_replicated_deduplication_window = 20")
	defer r.db.Exec(t, "ALTER TABLE dwd_trace_sql MODIFY SETTING non_replicated_deduplication_window = 20000")
	r.db.MustRun(t, "load", r.writeFile(30), "--batch-rows", "15")
	r.send(30)
	r.drain().WantExit(t, 0, batch, "forgot the token")
	r.wantExact()
}

func TestAbandonAfterTheLandingRowsExpired(t *testing.T) {
	r := newRig(t, 1)
	batch := r.leaveUnfinished(60)
	r.db.Exec(t, "TRUNCATE TABLE ods_trace_segment")
	r.db.MustRun(t, "abandon", batch).WantExit(t, 0, "60 of its 60 records", "None of the batch will be read again")
}

func TestAbandonABatchThatWasTriedUnderTwoFileNames(t *testing.T) {
	r := newRig(t, 1)
	file := r.writeFile(10)
	defer r.breakTable()()
	for _, name := range []string{file + ".first", file + ".second"} {
		harness.Must(t, os.Link(file, name))
		process := r.db.Command("load", name).Start(t)
		process.WaitLog(t, "out_of_order")
		process.Terminate(t).WantExit(t, 1, "interrupted")
	}
	r.db.WaitFor(t, 0, "SELECT count() FROM running_attempts") // The signal may have met the next attempt.
	r.db.MustRun(t, "abandon", r.db.Scalar(t, "SELECT batch_id FROM unfinished_batches")).WantExit(t, 0, "10 of its 10 records")
}

func TestFileThatShrinksWhileItLoads(t *testing.T) {
	r := newRig(t, 1)
	file := r.writeFile(10)
	process, opening := r.stallLoadAt(harness.OpenRequest, file)
	r.db.MustRun(t, "load", file, "--batch-rows", "5")
	harness.Must(t, os.Truncate(file, 0))
	opening.Release()
	process.Wait(t).WantExit(t, 1, "it had 10 records and now has 0")
}
