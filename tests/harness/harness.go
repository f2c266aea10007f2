// Package harness gives tests the built binary, real ClickHouse and a Kafka broker.
//
//	func TestMain(m *testing.M) { harness.Main(m) }
//
//	func TestOneSegment(t *testing.T) {
//		t.Parallel()
//		db, kafka := harness.SharedClickHouse(t).Migrated(t), harness.SharedKafka(t)
//		topic := kafka.NewTopic(t, 1)
//		kafka.ProduceSegments(t, topic, traffic.New("shop::dc1::orders").Segment())
//		db.Drain(t, kafka, topic)
//		db.Want(t, "orders", "SELECT service_name FROM dwd_trace_segment")
//	}
//
// Shared servers start on first use and serve a whole test package. A test that stops a server,
// configures it, or changes a SQL function (they are global to a server) takes a private one
// from NewClickHouse or NewKafka. Everything is cleaned up when the test ends. Helpers fail
// the test on any error, so call them from the test's own goroutine; those named Try do not.
package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Timeout bounds every wait. It is long because tests share few cores; only a failing test pays it.
const Timeout = 6 * time.Minute

// shared holds what outlives a single test.
var shared struct {
	dir   string
	mu    sync.Mutex
	stops []func()
}

// Main runs a package's tests and then stops the shared servers. Call it from TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "skyhouse-test-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	shared.dir = dir
	code := m.Run()
	for _, stop := range shared.stops {
		stop()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func sharedPath(name string) string {
	if shared.dir == "" {
		panic("harness: call harness.Main from TestMain")
	}
	return filepath.Join(shared.dir, name)
}

func atExit(stop func()) {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.stops = append(shared.stops, stop)
}

var lastName atomic.Int64

// Name gives a name that no other test of this package has, for a database, topic or group.
func Name(prefix string) string { return fmt.Sprintf("%s_%d", prefix, lastName.Add(1)) }

// Eventually waits until check returns nil, and fails with its last error after Timeout.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Timeout)
	for pause := 20 * time.Millisecond; ; pause = min(pause*3/2, 500*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still after %s: %v", Timeout, err)
		}
		time.Sleep(pause)
	}
}

// InTurn runs a part of a test that the later parts build on.
func InTurn(t *testing.T, name string, run func(*testing.T)) {
	if !t.Run(name, run) {
		t.FailNow()
	}
}

// Must fails the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Some fails the test if the list is empty, since a loop over it would check nothing.
func Some[T any](t testing.TB, list []T) []T {
	t.Helper()
	if len(list) == 0 {
		t.Fatal("found nothing to check")
	}
	return list
}

// WriteFile writes a file into a temporary folder and gives its path.
func WriteFile(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, content, 0o600))
	return path
}
