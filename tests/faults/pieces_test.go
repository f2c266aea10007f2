package faults

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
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

// The token must not depend on the protocol, nor on how a view cuts up its spans.
func TestPiecesAreReplayedOverHTTP(t *testing.T) {
	r := newRig(t, 3)
	r.send(manyPieces)
	r.crashAt(harness.InsertAnswer, "--drain", "--batch-wait", "1h")
	r.db.Want(t, manyPieces, "SELECT count() FROM ods_trace_segment")
	r.drain("--clickhouse", r.db.HTTPDSN()+"?max_block_size=500").WantExit(t, 0, "replaying an unfinished batch")
	r.wantExact()
}

// The body ends where a piece does, so only the framing of HTTP tells the server that more was to come.
func TestBatchCutBetweenPiecesOverHTTPLeavesNothing(t *testing.T) {
	r := newRig(t, 3)
	r.send(manyPieces)
	cut := make(chan struct{})
	var once sync.Once
	address := r.db.Server.RelayHTTP(t, func(request *http.Request) {
		if strings.Contains(request.URL.RawQuery, "insert_deduplication_token") {
			once.Do(func() { request.Body = &cutBody{ReadCloser: request.Body, cut: cut} })
		}
	})
	l := r.command("--drain", "--batch-wait", "1h", "--clickhouse", "http://"+address+"/"+r.db.Name).Start(t)
	<-cut
	l.Wait(t).WantExit(t, 0, "retrying")
	r.wantExact()
}

// A cutBody fails just before the third piece of an insert.
type cutBody struct {
	io.ReadCloser
	head *bytes.Reader
	cut  chan struct{}
}

func (b *cutBody) Read(into []byte) (int, error) {
	if b.head == nil {
		all, _ := io.ReadAll(b.ReadCloser)
		pieces := regexp.MustCompile(`\x0bkafka_topic\x06String`).FindAllIndex(all, -1)
		// The counts of columns and of rows stand before the first name, in three bytes.
		b.head = bytes.NewReader(all[:pieces[2][0]-3])
	}
	if b.head.Len() == 0 {
		close(b.cut)
		return 0, io.ErrUnexpectedEOF
	}
	return b.head.Read(into)
}

// The deadline must hold for the last piece, not only for the first.
func TestLastPieceAfterTheDeadlineIsRefused(t *testing.T) {
	r := newRig(t, 3)
	r.send(manyPieces)
	l, trap := r.stallAt(harness.InsertPiece, "--drain", "--batch-wait", "1h", "--insert-timeout", "8s")
	r.db.WaitFor(t, 1, "SELECT max(not_after) < now64(3) FROM loader_attempts")
	r.db.Want(t, 1, "SELECT count() FROM running_attempts") // The server still runs its insert.
	retry := l.trap(harness.InsertRequest)
	trap.Release()
	retry.Wait(t)
	r.db.WaitFor(t, 0, countInserts)
	r.db.Want(t, 0, "SELECT count() FROM ods_trace_segment")
	retry.Release()
	l.Wait(t).WantExit(t, 0)
	r.wantExact()
}
