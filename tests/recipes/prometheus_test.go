package recipes

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// The example configuration, as it is but for addresses and periods.
func TestAnAlertReachesAWebhookAndIsResolved(t *testing.T) {
	t.Parallel()
	const service = "shop::it's \"quoted\"\nand \\ {{ broken }}"
	db, kafka := harness.SharedClickHouse(t).Migrated(t), harness.SharedKafka(t)
	var segments []*traffic.Segment
	for age := range 6 {
		segments = append(segments, traffic.New(service).At(time.Now().Add(-time.Duration(age)*time.Minute)).Trace("the-example").Failed().Segment())
	}
	topic := kafka.NewTopic(t, 1)
	kafka.ProduceSegments(t, topic, segments...)
	db.Drain(t, kafka, topic)
	db.Refresh(t, "alert_judge")

	var received sync.Map
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct {
			Alerts []struct {
				Status string
				Labels map[string]string
			}
		}
		_ = json.NewDecoder(r.Body).Decode(&message) // What is not understood is never seen to arrive.
		for _, alert := range message.Alerts {
			l := alert.Labels
			received.Store([5]string{alert.Status, l["rule"], l["name"], l["severity"], l["example_trace_id"]}, true)
		}
	}))
	t.Cleanup(webhook.Close)
	await := func(status string) {
		harness.Eventually(t, func() error {
			if _, found := received.Load([5]string{status, "service_sla", service, "critical", "the-example"}); !found {
				return fmt.Errorf("the webhook has not seen the alert %s", status)
			}
			return nil
		})
	}

	manager, prometheus := fmt.Sprint("127.0.0.1:", harness.ReservePort(t)), fmt.Sprint("127.0.0.1:", harness.ReservePort(t))
	example := func(name string, pairs ...string) string {
		return harness.WriteFile(t, name, []byte(harness.ReadPage(t, "docs/deploy/prometheus/"+name).Replace(t, pairs...)))
	}
	harness.Command{Program: "prometheus-alertmanager", Args: []string{
		"--config.file", example("alertmanager.yml", "http://chat.example.com/hook", webhook.URL, "30s", "0s", "1m", "1s"),
		"--storage.path", t.TempDir(), "--web.listen-address", manager, "--cluster.listen-address=",
	}}.Start(t)
	harness.Command{Program: "prometheus", Args: []string{
		"--config.file", example("prometheus.yml", "30s", "1s", "clickhouse1:8123", db.Server.HTTPAddr(), "obs_dw", db.Name, "alertmanager:9093", manager,
			"skyhouse_monitor", "default", "/etc/prometheus/skyhouse_password", harness.WriteFile(t, "password", nil), "forward.yml", example("forward.yml")),
		"--storage.tsdb.path", t.TempDir(), "--web.listen-address", prometheus,
	}}.Start(t)
	await("firing")

	response, err := http.Get("http://" + prometheus + "/api/v1/query?query=" + url.QueryEscape("skyhouse_service_errors"))
	harness.Must(t, err)
	defer response.Body.Close()
	var answer struct {
		Data struct {
			Result []struct {
				Metric struct{ Service string }
				Value  []any
			}
		}
	}
	harness.Must(t, json.NewDecoder(response.Body).Decode(&answer))
	if result := answer.Data.Result; len(result) != 1 || result[0].Metric.Service != service || !strings.HasSuffix(fmt.Sprint(result[0].Value), " 1]") {
		t.Errorf("Prometheus has %v, want one error of %q", result, service)
	}

	db.Exec(t, "INSERT INTO setting_alert_rules SELECT * REPLACE (false AS enabled, now64(6) AS updated_at) FROM setting_alert_rules FINAL WHERE rule = 'service_sla'")
	db.Refresh(t, "alert_judge")
	await("resolved")
}
