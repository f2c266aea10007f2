package e2e

import (
	"testing"

	"skyhouse/tests/traffic"
)

func TestChildTimesInAnotherUnitAreLeftOut(t *testing.T) {
	db := emptyWarehouse(t)
	var segments []*traffic.Segment
	for _, spoil := range []func(*traffic.Span){
		func(s *traffic.Span) { s.StartTime /= 1000 },
		func(s *traffic.Span) { s.EndTime *= 1e6 },
		func(s *traffic.Span) { s.StartTime, s.EndTime = s.StartTime/1000, s.EndTime/1000 },
		func(s *traffic.Span) { s.StartTime, s.EndTime = s.StartTime*1e6, s.EndTime*1e6 },
	} {
		segment := traffic.New("clocks").Latency(20).SQL("SELECT 1", 5).Segment()
		spoil(segment.Spans[1])
		segments = append(segments, segment)
	}
	db.Load(t, segments...)
	db.Want(t, "4\t20", "SELECT sum(request_count), max(max_used_time) FROM dws_trace_service_min")
	db.Want(t, "4\t0", "SELECT sum(request_count), max(max_used_time) FROM dws_trace_sql_min")
	db.Want(t, "8\t20", "SELECT sum(request_count), max(max_used_time) FROM dws_trace_call_min")
}
