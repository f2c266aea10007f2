package metrics

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

var obstacles sync.Map // Of *obstacle.

type obstacle struct {
	reason string
	since  time.Time
}

// NotReady makes /readyz fail with reason, and counts as waiting, until the returned function is called.
func NotReady(reason string) (lift func()) { return wait(reason, true) }

// Waiting shows in skyhouse_waiting_seconds until the returned function is called.
func Waiting(reason string) (lift func()) { return wait(reason, false) }

func wait(reason string, failsReadiness bool) (lift func()) {
	o := &obstacle{reason, time.Now()}
	obstacles.Store(o, failsReadiness)
	return func() { obstacles.Delete(o) }
}

var waitingSeconds = prometheus.NewDesc("skyhouse_waiting_seconds", "How long loading has been waiting, by what it waits on.", []string{"on"}, nil)

func init() {
	prometheus.MustRegister(prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		longest := map[string]time.Duration{"hold": 0}
		for key := range obstacles.Range {
			o := key.(*obstacle)
			longest[o.reason] = max(longest[o.reason], time.Since(o.since))
		}
		for reason, waited := range longest {
			metrics <- prometheus.MustNewConstMetric(waitingSeconds, prometheus.GaugeValue, waited.Seconds(), reason)
		}
	}))
}

// Serve answers /metrics, /healthz and /readyz until the result is closed.
func Serve(address string) (io.Closer, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.Handler())
	// A restart mends neither ClickHouse nor Kafka, so only /readyz depends on them.
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	routes.HandleFunc("GET /readyz", readiness)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // It ends when closed.
	slog.Info("serving metrics", "address", listener.Addr().String())
	return server, nil
}

func readiness(w http.ResponseWriter, _ *http.Request) {
	for key, failsReadiness := range obstacles.Range {
		if failsReadiness.(bool) {
			http.Error(w, key.(*obstacle).reason, http.StatusServiceUnavailable)
			return
		}
	}
	_, _ = io.WriteString(w, "ok\n")
}
