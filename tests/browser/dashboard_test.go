//go:build browser

// Package browser opens ClickHouse's /dashboard and /clickstack pages in headless Chromium. Run it with `make test-ci`.
package browser

import (
	"flag"
	"fmt"
	"html"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

var update = flag.Bool("update", false, "write docs/dashboard.png and docs/waterfall.png")

func TestMain(m *testing.M) { harness.Main(m) }

const onlyLoopback = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

var chartError = regexp.MustCompile(`class="query-error"[^>]*>([^<]*[^<\s][^<]*)`)

func TestDashboard(t *testing.T) {
	db := harness.SharedClickHouse(t).Database("obs_dw")
	db.MustRun(t, "migrate", "up")
	loadAnHour(t, db)
	db.MustRun(t, "load", "--type", "jvm", harness.WriteFile(t, "jvm.jsonl", fmt.Appendf(nil,
		`{"service":"pay::billing","metrics":[{"time":%d,"gc":[{"time":90}]},{"time":%d}]}`, time.Now().Add(-5*time.Minute).UnixMilli(), time.Now().UnixMilli())))
	link := db.Scalar(t, "SELECT link FROM dashboard_link(url = ?)", "http://"+db.Server.HTTPAddr())

	page := chromium(t, "--dump-dom", link)
	titles := db.Column(t, "SELECT title FROM dashboards")
	for _, title := range titles {
		if !strings.Contains(page, ">"+html.EscapeString(title)+"<") {
			t.Errorf("no chart is titled %q", title)
		}
	}
	for _, match := range chartError.FindAllStringSubmatch(page, -1) {
		t.Errorf("a chart says: %s", match[1])
	}
	if plots := strings.Count(page, "<canvas width="); plots == 0 || plots != len(titles) {
		t.Errorf("%d plots, want %d", plots, len(titles))
	}
	if !strings.Contains(page, ">pay::billing<") {
		t.Error("no legend names pay::billing")
	}
	if *update {
		chromium(t, "--screenshot="+filepath.Join(harness.Root(t), "docs", "dashboard.png"), link)
	}
}

// loadAnHour repeats the capture, with generated logs and a made-up outage for the charts to show.
func loadAnHour(t *testing.T, db *harness.Database) {
	start := time.Now().Truncate(time.Minute).Add(-time.Hour)
	segments := slices.Collect(traffic.Multiply(traffic.Options{Seed: 1, Count: 80_000, From: start, Period: 65 * time.Minute}))
	segments = slices.DeleteFunc(segments, func(s *traffic.Segment) bool {
		// Half of the traces go, so that the copies differ.
		return s.TraceId[0] < '8' || s.Spans[0].StartTime >= start.Add(time.Hour).UnixMilli()
	})
	for _, segment := range segments {
		minute := time.UnixMilli(segment.Spans[0].StartTime).Sub(start).Minutes()
		if segment.Service == "pay::billing" && minute > 35 && minute < 45 {
			stallSQL(segment)
		}
	}

	kafka := harness.SharedKafka(t)
	segmentTopic, logTopic := kafka.NewTopic(t, 1), kafka.NewTopic(t, 1)
	kafka.ProduceSegments(t, segmentTopic, segments...)
	kafka.ProduceLogs(t, logTopic, traffic.Logs(segments...)...)
	db.Drain(t, kafka, segmentTopic, "--log-topic", logTopic)
}

// stallSQL makes each database call take two seconds longer, and every other one fail.
func stallSQL(segment *traffic.Segment) {
	for _, span := range segment.Spans {
		if span.SpanLayer == agent.SpanLayer_Database {
			span.EndTime += 2000
			span.IsError = span.StartTime%2 == 0
		}
	}
}

// chromium opens a page until its requests are answered, and gives what it printed.
func chromium(t *testing.T, args ...string) string {
	t.Helper()
	flags := []string{
		"--headless", "--disable-gpu", "--hide-scrollbars", "--window-size=1600,1240", "--virtual-time-budget=10000",
		"--user-data-dir=" + t.TempDir(),
		// It must reach nothing but the test's server.
		"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=" + onlyLoopback,
		// Its sandbox does not start as root or in most containers.
		"--no-sandbox",
	}
	cmd := exec.CommandContext(harness.Context(t), "chromium", append(flags, args...)...)
	var log strings.Builder
	cmd.Stderr = &log
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("chromium, which must be on PATH: %v\n%s", err, &log)
	}
	return string(output)
}
