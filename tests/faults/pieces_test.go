package faults

import (
	"testing"

	"skyhouse/tests/harness"
)

// manyPieces is a number of segments that the loader sends in about seven pieces.
const manyPieces = 3000

const countInserts = "SELECT count() FROM system.processes WHERE current_database = currentDatabase() AND query LIKE 'INSERT INTO%ods_trace_segment%'"

// Pieces that were stored without the rest would use up the token, and the replay would be dropped.
func TestBatchCutBetweenPiecesLeavesNothing(t *testing.T) {
	r := newRig(t, 3)
	r.send(manyPieces)
	l, trap := r.stallAt(harness.InsertPiece, "--drain", "--batch-wait", "1h")
	r.db.WaitFor(t, 1, countInserts+" AND written_rows > 0")
	l.Kill()
	trap.Cut()
	r.db.WaitFor(t, 0, countInserts)
	r.db.Want(t, 0, "SELECT count() FROM ods_trace_segment")
	r.drain().WantExit(t, 0, "replaying an unfinished batch")
	r.wantExact()
}

// HTTP sends one piece. The token must not depend on that, nor on how a view cuts up its spans.
func TestPiecesAreReplayedOverHTTP(t *testing.T) {
	r := newRig(t, 3)
	r.send(manyPieces)
	r.crashAt(harness.InsertAnswer, "--drain", "--batch-wait", "1h")
	r.db.Want(t, manyPieces, "SELECT count() FROM ods_trace_segment")
	r.drain("--clickhouse", r.db.HTTPDSN()+"?max_block_size=500").WantExit(t, 0, "replaying an unfinished batch")
	r.wantExact()
}

// The deadline must hold for the last piece, not only for the first.
func TestLastPieceAfterTheDeadlineIsRefused(t *testing.T) {
	r := newRig(t, 3)
	r.send(manyPieces)
	l, trap := r.stallAt(harness.InsertPiece, "--drain", "--batch-wait", "1h", "--insert-timeout", "8s")
	r.db.WaitFor(t, 0, "SELECT count() FROM running_attempts")
	retry := l.trap(harness.InsertRequest)
	trap.Release()
	retry.Wait(t)
	r.db.WaitFor(t, 0, countInserts)
	r.db.Want(t, 0, "SELECT count() FROM ods_trace_segment")
	retry.Release()
	l.Wait(t).WantExit(t, 0)
	r.wantExact()
}
