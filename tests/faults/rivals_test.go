package faults

import (
	"testing"

	"skyhouse/tests/harness"
)

// A rival is held just before it opens its first batch.
type rival struct {
	*loader
	opening *harness.Trap
}

func (r *rig) startRivalLoad(args ...string) rival {
	r.Helper()
	l, opening := r.stallLoadAt(harness.OpenRequest, args...)
	return rival{l, opening}
}

// advanceTo lets the rival go on to a step, and holds it there.
func (v rival) advanceTo(step harness.Step) *harness.Trap {
	v.rig.Helper()
	trap := v.trap(step)
	v.opening.Release()
	trap.Wait(v.rig)
	return trap
}

func (v rival) dieAt(step harness.Step) {
	v.rig.Helper()
	v.advanceTo(step)
	v.Kill()
}

// leaveOverlap ends one rival after its insert and the other before it gives way, both an hour ago.
func (r *rig) leaveOverlap(winner, loser rival) {
	r.Helper()
	winner.dieAt(harness.InsertAnswer)
	loser.dieAt(harness.GateAnswer)
	r.ageOverlap()
}

func (r *rig) leaveOverlapWithoutRows(file string) {
	r.Helper()
	winner, loser := r.startRivalLoad(file), r.startRivalLoad(file, "--batch-rows", "40")
	winner.dieAt(harness.InsertRequest)
	loser.dieAt(harness.GateAnswer)
	r.ageOverlap()
}

func (r *rig) ageOverlap() {
	r.Helper()
	r.db.Exec(r, `INSERT INTO loader_attempts SELECT * REPLACE (
		attempt_id + 1 AS attempt_id, recorded_at - toIntervalHour(1) AS recorded_at,
		started_at - toIntervalHour(1) AS started_at, not_after - toIntervalHour(1) AS not_after
	) FROM loader_attempts`)
	r.db.Exec(r, "ALTER TABLE loader_attempts DELETE WHERE recorded_at > now() - 1800 SETTINGS mutations_sync = 2")
	r.db.Want(r, 2, "SELECT count() FROM unfinished_batches")
}

// withEitherWinner runs a test in which the earlier batch has inserted, and one in which the later has.
func withEitherWinner(t *testing.T, test func(r *rig, leaveOverlap func(earlier, later rival))) {
	t.Parallel()
	t.Run("the earlier inserted", func(t *testing.T) {
		r := newRig(t, 2)
		test(r, r.leaveOverlap)
	})
	t.Run("the later inserted", func(t *testing.T) {
		r := newRig(t, 2)
		test(r, func(earlier, later rival) { r.leaveOverlap(later, earlier) })
	})
}

func TestTwoLoadsOfAFileBothKilled(t *testing.T) {
	withEitherWinner(t, func(r *rig, leaveOverlap func(earlier, later rival)) {
		file := r.writeFile(100)
		leaveOverlap(r.startRivalLoad(file), r.startRivalLoad(file, "--batch-rows", "40"))
		r.db.MustRun(r, "load", file, "--batch-rows", "35").WantExit(r, 0, "100 loaded, 0 set aside, 0 already loaded")
		r.wantExact()
	})
}

func TestTwoGroupsBothKilled(t *testing.T) {
	withEitherWinner(t, func(r *rig, leaveOverlap func(earlier, later rival)) {
		start := func(flags ...string) rival {
			r.send(30)
			l, opening := r.stallAt(harness.OpenRequest, flags...)
			return rival{l, opening}
		}
		leaveOverlap(start(), start("--group", harness.Name("other")))
		r.drain()
		r.wantExact()
	})
}

func TestOverlapOfTwoBatchesWithoutRows(t *testing.T) {
	r := newRig(t, 1)
	file := r.writeFile(100)
	r.leaveOverlapWithoutRows(file)
	r.db.MustRun(t, "load", file).WantExit(t, 0, "100 loaded")
	r.wantExact()
}

func TestOverlapTooOldToSettle(t *testing.T) {
	r := newRig(t, 1)
	file := r.writeFile(100)
	r.leaveOverlapWithoutRows(file)
	r.db.Exec(t, "INSERT INTO loader_attempts SELECT * REPLACE (loaded_at - toIntervalDay(9) AS loaded_at) FROM loader_attempts")
	r.db.Exec(t, "ALTER TABLE loader_attempts DELETE WHERE loaded_at > now() - toIntervalDay(1) SETTINGS mutations_sync = 2")
	r.db.Run(t, "load", file).WantExit(t, 1, "whose rows may have expired")
	for _, batch := range harness.Some(t, r.db.Column(t, "SELECT batch_id FROM unfinished_batches")) {
		r.db.MustRun(t, "abandon", batch)
	}
	r.db.MustRun(t, "load", file)
	r.wantExact()
}

// The replay of the batch without rows comes first, while the other's insert is still on its way.
func TestOverlapIsNotSettledWhileAnInsertMayRun(t *testing.T) {
	r := newRig(t, 1)
	file := r.writeFile(100)
	loser, winner := r.startRivalLoad(file, "--batch-rows", "40"), r.startRivalLoad(file)
	inserting := winner.advanceTo(harness.InsertRequest)
	loser.dieAt(harness.GateAnswer)

	third := r.db.Command("load", file).Start(t)
	third.WaitLog(t, "overlap")
	r.db.Want(t, 0, "SELECT count() FROM loader_attempts WHERE state = 'abandoned'")
	inserting.Release()
	winner.Wait(t).WantExit(t, 0)
	third.Wait(t).WantExit(t, 0)
	r.wantExact()
}
