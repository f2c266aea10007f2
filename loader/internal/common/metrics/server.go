package metrics

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

var obstacles sync.Map

// NotReady makes /readyz fail with reason until the returned function is called.
func NotReady(reason string) (lift func()) {
	obstacles.Store(&reason, reason)
	return func() { obstacles.Delete(&reason) }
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
	for _, reason := range obstacles.Range {
		http.Error(w, fmt.Sprint(reason), http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
