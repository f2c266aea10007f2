package e2e

import (
	"crypto/rand"
	"errors"
	"math"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"

	common "skywalking.apache.org/repo/goapi/collect/common/v3"
	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"
)

// A shape sets how many of each repeated part a segment has, and which of its texts are long.
type shape struct {
	spans, refs, stackLines int
	long                    []string
	length                  int
}

var longTexts = []string{"endpoint", "instance", "segment", "trace", "service", "peer", "statement", "parent"}

func (s shape) segment() *traffic.Segment {
	text := func(part, short string) string {
		if slices.Contains(s.long, part) {
			return short + strings.Repeat("/a1'(", s.length/5)
		}
		return short
	}
	b := traffic.New(text("service", "shop")).Endpoint(text("endpoint", "GET:/")).Instance(text("instance", "a@b")).SQL(text("statement", "SELECT "), 1).Failed()
	segment := b.ID(text("segment", rand.Text())).Trace(text("trace", rand.Text())).Segment()
	root, call := segment.Spans[0], segment.Spans[1]
	call.Peer, root.Peer = text("peer", "db"), text("peer", "client")
	for _, key := range []string{"stack", "Stack", "Traceback"} {
		call.Logs = append(call.Logs, &agent.Log{Data: []*common.KeyStringValuePair{{Key: key, Value: strings.Repeat(" \n", s.stackLines)}}})
	}
	for i := range s.spans {
		segment.Spans = append(segment.Spans, &traffic.Span{SpanId: int32(i + 2), SpanType: agent.SpanType_Exit, SpanLayer: agent.SpanLayer_Database, Peer: "d"})
	}
	for i := range s.refs {
		root.Refs = append(root.Refs, &agent.SegmentReference{TraceId: strconv.Itoa(i), ParentService: "p"})
	}
	if s.refs > 0 {
		root.Refs[0].ParentEndpoint = text("parent", "GET:/")
	}
	return segment
}

// Each segment is about 1 MB. It must load or be rejected by a rule, within far less memory than a small server has.
func TestExtremeShapes(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	shapes := []shape{{stackLines: 400_000}}
	for _, long := range longTexts {
		shapes = append(shapes, shape{spans: 24_000, refs: 25_000, long: []string{long}, length: 120_000})
	}
	shapes = append(shapes, shape{spans: 24_000, refs: 25_000, long: longTexts, length: 990}, shape{spans: 24_000, refs: 25_000, long: []string{"service", "instance"}, length: 4000})
	random := mathrand.New(mathrand.NewPCG(1, 0))
	sized := func(most float64) int { return int(math.Pow(most, random.Float64())) }
	for range 8 {
		long := slices.DeleteFunc(slices.Clone(longTexts), func(string) bool { return random.IntN(3) > 0 })
		shapes = append(shapes, shape{sized(24_000), sized(25_000), sized(400_000), long, sized(120_000)})
	}
	for _, s := range shapes {
		loading := db.Start(t, "load", harness.WriteSegments(t, s.segment()), "--clickhouse", db.DSN()+"?max_memory_usage=1000000000")
		harness.Eventually(t, func() error {
			if loading.Running() && !strings.Contains(loading.Log(), "retrying") {
				return errors.New("still loading")
			}
			return nil
		})
		if strings.Contains(loading.Log(), "retrying") {
			t.Fatalf("%+v: %.1500s", s, loading.Log())
		}
	}
	db.Want(t, len(shapes), "SELECT count() + (SELECT countIf(reason LIKE '%\\_too\\_long') FROM rejected_records) FROM dwd_trace_segment")
}
