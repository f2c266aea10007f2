//go:build interop

package interop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	common "skywalking.apache.org/repo/goapi/collect/common/v3"
	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// OAP and Skyhouse get the same segments. Each must name the same things, and give each the same rate, success share and mean.
func TestRequestsEqualOAPs(t *testing.T) {
	const period = 3 * time.Minute
	from := time.Now().In(oapZone).Truncate(time.Hour).Add(-time.Hour - time.Minute) // Across two hours.
	segments := slices.Collect(traffic.Generate(traffic.Options{Seed: 1, Count: 3000, Services: 15, From: from, Period: period}))
	segments = append(segments, rareShapes(from)...)

	backend := startOAP(t)
	backend.report(t, segments)
	db := harness.SharedClickHouse(t).Migrated(t)
	db.Load(t, segments...)
	db.RollHours(t)

	hops := threadHops(segments)
	minutes := step{"MINUTE", "2006-01-02 1504", 1, from, from.Add(2 * period)}
	hours := step{"HOUR", "2006-01-02 15", 60, minutes.from, minutes.to}
	for _, c := range []comparison{
		{"service", "GENERAL", minutes, "dws_request_service_min"},
		{"endpoint", "GENERAL", minutes, "dws_request_endpoint_min"},
		{"service", "GENERAL", hours, "dws_request_service_hour"},
		{"endpoint", "GENERAL", hours, "dws_request_endpoint_hour"},
		{"database_access", "VIRTUAL_DATABASE", minutes, callsTo("database")},
		{"cache_access", "VIRTUAL_CACHE", minutes, callsTo("cache")},
	} {
		ours := c.ours(t, db)
		// OAP stores its metrics every few seconds.
		harness.Eventually(t, func() error {
			theirs, err := c.theirs(backend, hops)
			if err == nil && !maps.Equal(theirs, ours) {
				err = fmt.Errorf("%s differs (-OAP +Skyhouse):\n%.3000s", c.view, cmp.Diff(theirs, ours))
			}
			return err
		})
		t.Logf("%s by %s: %d rows are equal", c.metric, c.step.name, len(ours))
	}
}

// rareShapes are those that the generator lacks.
func rareShapes(at time.Time) []*traffic.Segment {
	segment := func(name string, kind agent.SpanType, layer agent.SpanLayer, peer, key, value string) traffic.Builder {
		b := traffic.New("rare").Endpoint(name).At(at).Latency(70)
		root := b.Segment().Spans[0]
		root.SpanType, root.SpanLayer, root.Peer = kind, layer, peer
		root.Tags = []*common.KeyStringValuePair{{Key: key, Value: value}}
		return b
	}
	const entry, local, none = agent.SpanType_Entry, agent.SpanType_Local, agent.SpanLayer_Unknown
	batch := segment("batch", entry, agent.SpanLayer_MQ, "kafka:9092", "mq.topic", "a").CalledBy("a").CalledBy("a").CalledBy("b").Failed().Segment()
	for _, ref := range batch.Spans[0].Refs {
		ref.NetworkAddressUsedAtPeer, ref.ParentServiceInstance = "kafka:9092", "producer"
	}
	skipped := traffic.New("rare").Endpoint("skipped").At(at).Segment()
	skipped.Spans[0].SkipAnalysis = true
	return []*traffic.Segment{
		batch, skipped,
		traffic.New("rare").Endpoint("caught").At(at).SQL("SELECT 1", 900).Failed().Segment(),
		segment("untraced producer", entry, agent.SpanLayer_MQ, "kafka:9092", "mq.topic", "a").Segment(),
		segment("failed job", local, none, "", "x-le", `{"logic-span":true}`).Failed().Segment(),
		segment("no job", local, none, "", "x-le", `{"logic-span":false}`).Segment(),
		segment("resolver", local, none, "", "x-le", `{"name":"described","latency":1234,"status":false}`).Segment(),
		segment("Caffeine/get", local, agent.SpanLayer_Cache, "", "cache.type", "Caffeine").Segment(),
		segment("Zookeeper/getData", agent.SpanType_Exit, agent.SpanLayer_Cache, "zk:2181", "db.type", "Zookeeper").Segment(),
	}
}

// threadHops names the spans that continue work on another thread. OAP lists them as endpoints, though they are no requests.
func threadHops(segments []*traffic.Segment) map[string]bool {
	names := map[string]bool{}
	for _, segment := range segments {
		for _, span := range segment.Spans {
			if span.SpanType != agent.SpanType_Entry && len(span.Refs) > 0 {
				names[span.OperationName] = true
			}
		}
	}
	return names
}

// callsTo gives the calls to databases or caches, which OAP takes for services.
func callsTo(kind string) string {
	return `(SELECT time, target AS service, sum(c.request_count) AS request_count, sum(c.error_count) AS error_count,
		intDiv(sum(total_used_time), request_count) AS avg_used_time FROM dws_trace_call_min_state AS c WHERE kind = '` + kind + `' GROUP BY time, target)`
}

type step struct {
	name, layout string
	minutes      int
	from, to     time.Time
}

// A comparison sets three metrics of testdata/oap/oal/core.oal beside a view.
type comparison struct {
	metric, layer string
	step          step
	view          string
}

type (
	row     struct{ Service, Endpoint, Millis string }
	figures struct{ PerMinute, Success, Mean string }
)

func (c comparison) ours(t *testing.T, db *harness.Database) map[row]figures {
	endpoint, rows := "''", map[row]figures{}
	if c.metric == "endpoint" {
		endpoint = "endpoint_name"
	}
	for _, r := range harness.Some(t, db.Rows(t, "SELECT service, "+endpoint+`, toUInt64(time) * 1000,
		intDiv(request_count, ?), intDiv(10000 * (request_count - error_count), request_count), avg_used_time FROM `+c.view, c.step.minutes)) {
		rows[row{r[0], r[1], r[2]}] = figures{r[3], r[4], r[5]}
	}
	return rows
}

func (c comparison) theirs(backend oap, except map[string]bool) (map[row]figures, error) {
	type named struct{ ID, Name string }
	var listed struct{ Services []named }
	if err := backend.query(&listed, `{services: listServices(layer: %q) {id name}}`, c.layer); err != nil {
		return nil, err
	}
	rows := map[row]figures{}
	for _, service := range listed.Services {
		found := struct{ Endpoints []named }{[]named{{}}}
		if c.metric == "endpoint" {
			if err := backend.query(&found, `{endpoints: findEndpoint(serviceId: %q, limit: 100) {name}}`, service.ID); err != nil {
				return nil, err
			}
		}
		for _, endpoint := range found.Endpoints {
			if except[endpoint.Name] {
				continue
			}
			if err := c.read(backend, service.Name, endpoint.Name, rows); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

// read adds the rows of one service or endpoint.
func (c comparison) read(backend oap, service, endpoint string, rows map[row]figures) error {
	entity := fmt.Sprintf("serviceName: %q, normal: %t", service, c.layer == "GENERAL")
	if endpoint != "" {
		entity += fmt.Sprintf(", endpointName: %q", endpoint)
	}
	var query strings.Builder
	for _, measure := range []string{"cpm", "sla", "resp_time"} {
		fmt.Fprintf(&query, `%s: execExpression(expression: "%s_%[1]s", entity: {%[3]s}, duration: {start: %q, end: %q, step: %s}) {results {values {id value}}} `,
			measure, c.metric, entity, c.step.from.Format(c.step.layout), c.step.to.Format(c.step.layout), c.step.name)
	}
	var answer map[string]struct {
		Results []struct{ Values []struct{ ID, Value string } }
	}
	if err := backend.query(&answer, "{%s}", query.String()); err != nil {
		return err
	}
	rates, shares, means := answer["cpm"].Results, answer["sla"].Results, answer["resp_time"].Results
	if len(rates) != 1 || len(shares) != 1 || len(means) != 1 {
		return fmt.Errorf("OAP answers %v to %s", answer, query.String())
	}
	for i, rate := range rates[0].Values {
		if got := (figures{rate.Value, shares[0].Values[i].Value, means[0].Values[i].Value}); got != (figures{}) {
			rows[row{service, endpoint, rate.ID}] = got
		}
	}
	return nil
}

// report sends segments as an agent does.
func (o oap) report(t *testing.T, segments []*traffic.Segment) {
	connection, err := grpc.NewClient(o.grpc, grpc.WithTransportCredentials(insecure.NewCredentials()))
	harness.Must(t, err)
	defer connection.Close()
	for some := range slices.Chunk(segments, 200) {
		_, err = agent.NewTraceSegmentReportServiceClient(connection).CollectInSync(harness.Context(t), &agent.SegmentCollection{Segments: some})
		harness.Must(t, err)
	}
}

// query asks in GraphQL, as SkyWalking's dashboards do.
func (o oap) query(into any, format string, args ...any) error {
	request, err := json.Marshal(map[string]string{"query": fmt.Sprintf(format, args...)})
	if err != nil {
		return err
	}
	client := http.Client{Timeout: harness.Timeout}
	response, err := client.Post("http://"+o.http+"/graphql", "application/json", bytes.NewReader(request))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer := struct {
		Data   any
		Errors []struct{ Message string }
	}{Data: into}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || len(answer.Errors) > 0 {
		return errors.Join(err, fmt.Errorf("OAP answers %s %v to %s", response.Status, answer.Errors, request))
	}
	return nil
}
