package incident

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// A node is a span in the tree of its trace, worked out without SQL.
type node struct {
	*traffic.Span
	segment    *traffic.Segment
	id, parent string
	children   []*node
}

func forest(segments []*traffic.Segment) map[string]*node {
	nodes := map[string]*node{}
	name := func(segment string, span int32) string { return fmt.Sprintf("%s-%d", segment, span) }
	for _, segment := range segments {
		for _, span := range segment.Spans {
			n := &node{Span: span, segment: segment, id: name(segment.TraceSegmentId, span.SpanId)}
			if span.ParentSpanId >= 0 {
				n.parent = name(segment.TraceSegmentId, span.ParentSpanId)
			} else if len(span.Refs) > 0 {
				n.parent = name(span.Refs[0].ParentTraceSegmentId, span.Refs[0].ParentSpanId)
			}
			nodes[n.id] = n
		}
	}
	for _, n := range nodes {
		if parent := nodes[n.parent]; parent != nil {
			parent.children = append(parent.children, n)
		}
	}
	return nodes
}

// selfTime counts the milliseconds one by one.
func (n *node) selfTime() (free int) {
	for ms := n.StartTime; ms < n.EndTime; ms++ {
		if !slices.ContainsFunc(n.children, func(child *node) bool {
			start, length := child.StartTime, child.EndTime-child.StartTime
			if child.SpanType == agent.SpanType_Entry && child.SpanLayer != agent.SpanLayer_MQ {
				start = max(min(start, n.EndTime-length), n.StartTime)
			}
			return start <= ms && ms < start+length
		}) {
			free++
		}
	}
	return free
}

func wantPairs(t *testing.T, db *harness.Database, want map[string]string, query string) {
	t.Helper()
	got := map[string]string{}
	for _, row := range db.Rows(t, query) {
		if _, again := got[row[0]]; again {
			t.Errorf("%s gives %s twice", query, row[0])
		}
		got[row[0]] = row[1]
	}
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Errorf("%s (-want +got):\n%.2000s", query, diff)
	}
}

func texts(counts map[string]int) map[string]string {
	result := map[string]string{}
	for key, count := range counts {
		result[key] = strconv.Itoa(count)
	}
	return result
}

func testCauses(t *testing.T, db *harness.Database, segments []*traffic.Segment) {
	parents, selfTimes, origins, stacks := map[string]string{}, map[string]int{}, map[string]int{}, map[string]int{}
	repeats, mostRepeats := map[[2]string]int{}, 0
	for id, n := range forest(segments) {
		parents[id], selfTimes[id] = n.parent, n.selfTime()
		if n.IsError && !slices.ContainsFunc(n.children, func(child *node) bool { return child.IsError }) {
			origins[n.segment.Service]++
		}
		for _, log := range n.Logs {
			if log.Data[0].Key == "Stack" {
				stacks[n.segment.Service]++
			}
		}
		if n.SpanLayer == agent.SpanLayer_Database {
			key := [2]string{n.segment.TraceSegmentId, n.Peer}
			repeats[key]++
			mostRepeats = max(mostRepeats, repeats[key])
		}
	}
	wantPairs(t, db, parents, "SELECT SpanId, ParentSpanId FROM otel_traces")
	wantPairs(t, db, texts(selfTimes), "SELECT span_id, self_time FROM span_search("+lastHour+")")
	wantPairs(t, db, texts(origins), "SELECT service, sum(origin_count) FROM error_origins("+lastHour+") GROUP BY service")
	wantPairs(t, db, texts(origins), "SELECT service, origin_count FROM incident("+lastHour+") WHERE origin_count > 0")
	wantPairs(t, db, texts(stacks), "SELECT service, sum(exception_count) FROM exceptions("+lastHour+") GROUP BY service")
	// All the queries of that segment are one statement.
	db.Want(t, mostRepeats, "SELECT max(max_repeats) FROM repeated_calls("+lastHour+")")
	db.Want(t, "1\t0", "SELECT count() > 0, countIf(SpanId GLOBAL NOT IN (SELECT SpanId FROM otel_traces)) FROM otel_logs WHERE SpanId != ''")

	// The path of a trace adds up to its root.
	rootTimes := map[string]int{}
	for _, n := range forest(segments) {
		if length := int(n.EndTime - n.StartTime); n.parent == "" {
			rootTimes[n.segment.TraceId] = max(rootTimes[n.segment.TraceId], length)
		}
	}
	for _, row := range harness.Some(t, db.Rows(t, "SELECT trace_id, sum(critical_ms) FROM critical_spans GROUP BY trace_id")) {
		sum, err := strconv.ParseFloat(row[1], 64)
		if want, hasRoot := rootTimes[row[0]]; hasRoot && (err != nil || math.Abs(sum-float64(want)) > 0.01) {
			t.Errorf("the path of %s takes %s ms, want %d", row[0], row[1], want)
		}
		delete(rootTimes, row[0])
	}
	if len(rootTimes) > 0 {
		t.Errorf("%d traces have no path", len(rootTimes))
	}
}
