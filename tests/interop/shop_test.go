//go:build interop

// Package interop runs a small shop under SkyWalking's own agents, and compares what Skyhouse
// stores with what the services counted themselves. Run it with `make test-release`.
package interop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

func TestMain(m *testing.M) {
	// The point is to meet the real programs, and the broker is one of them.
	if err := os.Setenv(sandbox.KafkaVariable, "apache"); err != nil {
		panic(err)
	}
	harness.Main(m)
}

// Every fifth order fails, on a table that does not exist.
const checkouts, failures = 60, 12

// A service is known by its port.
type service int

type counters struct{ Requests, Failed, SQL, SQLFailed, Logs int }

func (s service) get(path string) (*http.Response, error) {
	client := http.Client{Timeout: harness.Timeout}
	return client.Get(fmt.Sprintf("http://127.0.0.1:%d%s", s, path))
}

// probe gives the service's own counts. It is traced, but not counted.
func (s service) probe() (counters, error) {
	var c counters
	response, err := s.get("/probe")
	if err != nil {
		return c, err
	}
	defer response.Body.Close()
	return c, json.NewDecoder(response.Body).Decode(&c)
}

// startLoader creates the two topics, and gives a database that is being loaded from them.
func startLoader(t *testing.T, segmentTopic, logTopic string) *harness.Database {
	db, kafka := harness.SharedClickHouse(t).Migrated(t), harness.SharedKafka(t)
	kafka.CreateTopic(t, segmentTopic, 3)
	kafka.CreateTopic(t, logTopic, 3)
	db.Start(t, "run", "--brokers", kafka.Addr(), "--group", db.Name, "--topic", segmentTopic, "--log-topic", logTopic)
	return db
}

// checkShop places the orders, and checks all that holds whichever agents trace them.
func checkShop(t *testing.T, db *harness.Database, gateway, orders service) {
	services := map[string]service{"gateway": gateway, "orders": orders}
	// An agent drops what it traces before it is connected.
	for name, s := range services {
		harness.Eventually(t, func() error {
			if _, err := s.probe(); err != nil {
				return err
			}
			if db.Int(t, "SELECT count() FROM dwd_trace_segment WHERE service_name = ?", name) == 0 {
				return fmt.Errorf("no segment of %s has arrived", name)
			}
			return nil
		})
	}
	for order := range checkouts {
		response, err := gateway.get(fmt.Sprint("/checkout/", order))
		harness.Must(t, err)
		harness.Must(t, response.Body.Close())
	}

	for name, s := range services {
		c, err := s.probe()
		harness.Must(t, err)
		t.Logf("%s counted %+v", name, c)
		if c.Requests != checkouts || c.Failed != failures {
			t.Fatalf("%s did not serve %d requests, of which %d fail", name, checkouts, failures)
		}
		wantCounters(t, db, name, c)
	}
	db.Want(t, fmt.Sprintf("INSERT INTO t_order VALUES (?)\t%d\nSELECT id FROM t_order WHERE id = ? AND buyer != ?\t%[1]d", checkouts),
		"SELECT sql_statement, count() FROM dwd_trace_sql WHERE is_error = 1 AND sql_statement NOT LIKE 'CREATE%' GROUP BY ALL ORDER BY ALL")
	db.Want(t, failures, "SELECT count() FROM dwd_trace_sql WHERE error_msg ILIKE '%t_coupon%' AND error_msg NOT LIKE 'Traceback%'")
	db.Want(t, "0\tshop::prod_dc1::gateway\n0\tshop::prod_dc1::orders\nshop::prod_dc1::gateway\tshop::prod_dc1::orders",
		"SELECT DISTINCT source, target FROM dwd_trace_topology ORDER BY ALL")
	db.Want(t, checkouts, "SELECT countIf(n = 2) FROM (SELECT uniqExact(service) AS n FROM dwd_trace_segment GROUP BY trace_id)")
	db.Want(t, "", "SELECT reason, detail, content FROM rejected_records")
}

func wantCounters(t *testing.T, db *harness.Database, name string, c counters) {
	const ofService = " WHERE (app_code, environment, data_center, service_name) = ('shop', 'prod', 'dc1', ?)"
	db.WaitFor(t, fmt.Sprintf("%d\t%d", c.Requests, c.Failed),
		"SELECT sum(request_count), sum(error_count) FROM dws_trace_endpoint_min"+ofService+" AND endpoint_name LIKE '%/{id}'", name)
	db.WaitFor(t, fmt.Sprintf("%d\t%d", c.SQL, c.SQLFailed),
		"SELECT sum(request_count), sum(error_count) FROM dws_trace_sql_min"+ofService+" AND sql_statement NOT LIKE 'CREATE%'", name)
	db.WaitFor(t, c.Logs, "SELECT count() FROM dwd_log"+ofService+" AND body LIKE '%订单%' AND level IN ('WARN', 'WARNING', 'ERROR')", name)

	// Each log joins a segment of its own service, in the trace of the order that it names.
	db.WaitFor(t, c.Logs, `SELECT count() FROM logs
		JOIN dwd_trace_segment AS own ON (own.trace_id, own.segment_id, own.service) = (logs.trace_id, logs.segment_id, logs.service)
		JOIN dwd_trace_segment AS root ON root.trace_id = logs.trace_id
		WHERE own.service_name = ? AND root.is_root AND root.endpoint_name = concat('/checkout/', extract(body, '订单 ([0-9]+)'))`, name)
}
