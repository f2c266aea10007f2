package keep

import (
	"slices"
	"testing"
	"time"

	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func isBad(segment *traffic.Segment) bool {
	first, last := segment.Spans[0].StartTime, int64(0)
	for _, span := range segment.Spans {
		first, last = min(first, span.StartTime), max(last, span.EndTime)
	}
	return last-first > 1000 || slices.ContainsFunc(segment.Spans, func(span *traffic.Span) bool { return span.IsError })
}

// ofBadTraces is what rules for failed and slow traces must keep.
func ofBadTraces(segments []*traffic.Segment) (kept []*traffic.Segment) {
	bad := map[string]bool{}
	for _, segment := range segments {
		bad[segment.TraceId] = bad[segment.TraceId] || isBad(segment)
	}
	for _, segment := range segments {
		isKept := bad[segment.TraceId]
		for _, span := range segment.Spans {
			isKept = isKept || slices.ContainsFunc(span.Refs, func(ref *agent.SegmentReference) bool { return bad[ref.TraceId] })
		}
		if isKept {
			kept = append(kept, segment)
		}
	}
	return kept
}

func consumerOf(trace, own string, at time.Time) *traffic.Segment {
	consumer := traffic.New("shop::dc1::mailer").Trace(own).At(at).CalledBy("shop::dc1::orders").CalledBy("shop::dc1::orders").Segment()
	consumer.Spans[0].Refs[1].TraceId = trace
	return consumer
}

func testWholeTraces(t *testing.T, db *harness.Database, onShards func(string)) {
	db.Exec(t, "INSERT INTO setting_keep_rules (name, days, failed, slower_than_ms) VALUES ('failed', 7, true, -1), ('slow', 7, false, 1000)")
	db.WaitFor(t, 2, "SELECT count() FROM setting_keep_rules FINAL WHERE enabled")
	captured, _ := traffic.Capture()
	began := time.Now().Add(-5 * time.Hour)
	all := slices.Concat(captured, harness.Generate(1, 4000), []*traffic.Segment{
		// Hours apart, and each in another run: a consumer, a healthy start, and the failure that saves both.
		consumerOf("late", "early batch", began.Add(time.Hour)),
		traffic.New("shop::dc1::gateway").Trace("late").At(began).Segment(),
		traffic.New("shop::dc1::orders").Trace("late").At(began.Add(3 * time.Hour)).Failed().Segment(),
	})
	var thirds [3][]*traffic.Segment
	for i, segment := range all {
		third := 2 - (len(all)-1-i)%3
		thirds[third] = append(thirds[third], segment)
	}
	// The logs of a segment come a run before it or after it.
	for run, segments := range thirds {
		db.Load(t, segments...)
		loadLogs(t, db, traffic.Logs(thirds[[]int{2, 0, 1}[run]]...)...)
		db.KeepTraces(t)
	}
	// A run must mark the very batches that it judged, so both carry one time.
	db.Want(t, 0, "SELECT count() FROM keep_notes WHERE kind = 'order' AND run_at GLOBAL NOT IN (SELECT run_at FROM keep_notes WHERE kind = 'batch')")
	kept := ofBadTraces(all)
	wantKept(t, db, kept...)
	keptLogs := "SELECT count() FROM dwd_kept_log FINAL WHERE segment_id GLOBAL IN (SELECT segment_id FROM kept_segments)"
	db.Want(t, len(traffic.Logs(kept...)), keptLogs)

	// Copies that a crash left twice, or undid before they were seen, end as one each.
	onShards("INSERT INTO dwd_kept_segment SELECT * FROM dwd_kept_segment WHERE trace_id = 'late'")
	joiner := traffic.New("shop::dc1::stock").Trace("late").At(began.Add(time.Second)).Segment()
	db.Load(t, joiner)
	// A run that is cut short must not have marked a batch whose notes it never wrote.
	db.Want(t, "['trace','order','batch']", "SELECT arrayCompact(groupArray(kind)) FROM (SELECT kind FROM keep_updates WHERE kind != 'copied' ORDER BY kind)")
	db.Refresh(t, "keep_judge")
	db.Refresh(t, "segment_keeper")
	onShards("DELETE FROM dwd_kept_segment WHERE segment_id = '" + joiner.TraceSegmentId + "'")
	db.KeepTraces(t)
	all, kept = append(all, joiner), append(kept, joiner)
	wantKept(t, db, kept...)
	db.WantExact(t, withLogs(all, traffic.Logs(all[:len(all)-1]...)))
	db.MustRun(t, "check")

	testReading(t, db, onShards, len(kept))

	// With the detail gone and the rules off, a late segment, consumer and log still join.
	lone := traffic.New("shop::dc1::orders").Trace("lone").Failed().Segment()
	db.Load(t, lone)
	db.KeepTraces(t)
	db.Exec(t, "INSERT INTO setting_keep_rules (name, enabled) VALUES ('failed', false), ('slow', false)")
	db.WaitFor(t, 0, "SELECT count() FROM setting_keep_rules FINAL WHERE enabled")
	late := []*traffic.Segment{traffic.New("shop::dc1::audit").Trace("late").Segment(), consumerOf("late", "late batch", time.Now())}
	db.Load(t, append(late, traffic.New("shop::dc1::orders").Failed().Segment())...)
	db.KeepTraces(t)
	before := db.Int(t, keptLogs)
	loadLogs(t, db, traffic.Logs(late...)...)
	db.KeepTraces(t)
	wantKept(t, db, slices.Concat(kept, late, []*traffic.Segment{lone})...)
	db.Want(t, before+2, keptLogs)
	db.Want(t, 6, "SELECT count() FROM trace_spans(trace_id = 'late')")
}

func withLogs(segments []*traffic.Segment, logs []*traffic.Log) *harness.Totals {
	totals := harness.NewTotals(segments...)
	totals.AddLogs(logs...)
	return totals
}
