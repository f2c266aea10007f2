package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
)

const database = "obs_dw"

// A contender is a program that moves the topic into ClickHouse.
type contender struct {
	// prepare sets the server up, outside the measurement, and returns the command to measure.
	prepare func(*trial, context.Context) (*exec.Cmd, error)
	// Each query of progress counts what has arrived, and reaches total. The first is
	// nearly free, since polling it counts as the contender's CPU.
	progress []string
	total    func(*feed) int
	// verify gives the number of segments, then the number of spans.
	verify []string
	// traceIDs picks ids as the contender stores them. lookup has a %s for one.
	traceIDs, lookup, overview string
}

// Two workers can both finish one batch, so the ledger is read by batch, not by attempt.
var skyhouseProgress = []string{"SELECT count() FROM ods_trace_segment", "SELECT sum(records) FROM loader_batches WHERE outcome = 'done'"}

var skyhouseCounts = []string{
	"SELECT sum(request_count) FROM dws_trace_endpoint_min_state",
	`SELECT sum(countSubstrings(spans, '{"spanId":')) FROM dwd_trace_segment`,
}

const spansInMetrics = "SELECT toUInt64(sum(Value)) FROM otel_metrics_sum WHERE MetricName = 'traces.span.metrics.calls'"

var contenders = map[string]contender{
	"skyhouse": {
		prepare:  (*trial).prepareSkyhouse,
		progress: skyhouseProgress,
		total:    func(f *feed) int { return f.segments },
		verify:   skyhouseCounts,
		traceIDs: "SELECT DISTINCT trace_id FROM dwd_trace_segment WHERE cityHash64(trace_id) % 100 = 0 ORDER BY cityHash64(trace_id) LIMIT 21",
		lookup:   "SELECT * FROM dwd_trace_segment WHERE trace_id = '%s'",
		overview: `
			SELECT app_code, data_center, service_name, sum(request_count) AS requests, sum(error_count), sum(total_used_time) / requests,
				quantilesBFloat16Merge(0.5, 0.95, 0.99)(used_time_quantiles)
			FROM dws_trace_service_min_state WHERE time > now() - INTERVAL 1 HOUR GROUP BY app_code, data_center, service_name`,
	},
	"floor": {
		prepare:  (*trial).prepareFloor,
		progress: skyhouseProgress,
		total:    func(f *feed) int { return f.segments },
		verify: []string{
			"SELECT count() FROM ods_trace_segment",
			`SELECT sum(countSubstrings(payload, '{"spanId":')) FROM ods_trace_segment`,
		},
	},
	"collector": {
		prepare:  (*trial).prepareCollector,
		progress: []string{"SELECT count() FROM otel_traces"},
		total:    func(f *feed) int { return f.spans },
		verify: []string{
			"SELECT uniqExact(cityHash64(SpanAttributes['sw8.segment_id'])) FROM otel_traces",
			"SELECT count() FROM otel_traces",
		},
		traceIDs: "SELECT DISTINCT TraceId FROM otel_traces WHERE cityHash64(TraceId) % 100 = 0 ORDER BY cityHash64(TraceId) LIMIT 21",
		lookup:   "SELECT * FROM otel_traces WHERE TraceId = '%s'",
		overview: `
			SELECT ServiceName, count(), countIf(StatusCode = 'Error'), avg(Duration), quantiles(0.5, 0.95, 0.99)(Duration)
			FROM otel_traces WHERE Timestamp > now() - INTERVAL 1 HOUR AND SpanKind IN ('Server', 'Consumer') GROUP BY ServiceName`,
	},
	"connectors": {
		prepare:  (*trial).prepareConnectors,
		progress: []string{"SELECT count() FROM otel_traces", spansInMetrics},
		total:    func(f *feed) int { return f.spans },
		verify: []string{
			"SELECT uniqExact(cityHash64(SpanAttributes['sw8.segment_id'])) FROM otel_traces",
			spansInMetrics + " AND (SELECT count() FROM otel_metrics_sum WHERE MetricName = 'traces_service_graph_request_total') > 0",
		},
	},
	"flink": {
		prepare:  (*trial).prepareFlink,
		progress: []string{"SELECT count() FROM dwd_trace_segment", "SELECT sum(request_count) FROM dws_trace_endpoint_min_state"},
		total:    func(f *feed) int { return f.segments },
		verify:   skyhouseCounts,
	},
}

func (t *trial) skyhouse(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, t.Skyhouse, append(args, "--clickhouse", t.server.DSN(database))...)
}

func (t *trial) prepareSkyhouse(ctx context.Context) (*exec.Cmd, error) {
	if output, err := t.skyhouse(ctx, "migrate", "up", "--dir="+t.Dir).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("migrate up: %w\n%s", err, output)
	}
	for _, statement := range t.setup {
		if _, err := t.query(ctx, statement); err != nil {
			return nil, err
		}
	}
	flags := slices.DeleteFunc(slices.Clone(t.RunFlags), func(flag string) bool { return flag == "--" })
	return t.skyhouse(ctx, append([]string{"run", "--brokers", t.feed.addr, "--group", t.group}, flags...)...), nil
}

func (t *trial) prepareFloor(ctx context.Context) (*exec.Cmd, error) {
	cmd, err := t.prepareSkyhouse(ctx)
	if err == nil {
		_, err = t.query(ctx, "DROP VIEW landed_segments_mv")
	}
	return cmd, err
}
