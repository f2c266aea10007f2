//go:build interop

package interop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	common "skywalking.apache.org/repo/goapi/collect/common/v3"
	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"

	"skyhouse/tests/harness"
)

// A relay puts what the agent reports over gRPC into Kafka, in the messages that its Kafka reporter uses.
// That reporter is a plugin which Maven does not serve.
type relay struct {
	client *kgo.Client
	topic  string
}

func (r relay) send(ctx context.Context, message proto.Message) error {
	value, err := proto.Marshal(message)
	return errors.Join(err, r.client.ProduceSync(ctx, &kgo.Record{Topic: r.topic, Value: value}).FirstErr())
}

type jvmRelay struct {
	relay
	agent.UnimplementedJVMMetricReportServiceServer
}

func (r jvmRelay) Collect(ctx context.Context, report *agent.JVMMetricCollection) (*common.Commands, error) {
	return &common.Commands{}, r.send(ctx, report)
}

type meterRelay struct {
	relay
	agent.UnimplementedMeterReportServiceServer
}

func (r meterRelay) Collect(stream agent.MeterReportService_CollectServer) error {
	var report agent.MeterDataCollection
	for {
		meter, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return errors.Join(r.send(stream.Context(), &report), stream.SendAndClose(&common.Commands{}))
		} else if err != nil {
			return err
		}
		report.MeterData = append(report.MeterData, meter)
	}
}

func TestJavaAgentsMetrics(t *testing.T) {
	db, kafka := harness.SharedClickHouse(t).Migrated(t), harness.SharedKafka(t)
	jvm, meters := relay{kafka.Client(t), kafka.NewTopic(t, 2)}, relay{kafka.Client(t), kafka.NewTopic(t, 2)}
	db.Start(t, "run", "--brokers", kafka.Addr(), "--topic", "", "--jvm-topic", jvm.topic, "--meter-topic", meters.topic)

	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", harness.ReservePort(t)))
	harness.Must(t, err)
	server := grpc.NewServer()
	agent.RegisterJVMMetricReportServiceServer(server, jvmRelay{relay: jvm})
	agent.RegisterMeterReportServiceServer(server, meterRelay{relay: meters})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)

	jar := filepath.Join(jars(t, "apm-agent", javaAgentVersion, "com.h2database:h2:2.1.212"), "apm-agent-"+javaAgentVersion+".jar")
	java("-javaagent:"+jar, "-cp", jar, "-Xmx128m", "-Dskywalking.agent.service_name=shop::prod_dc1::busy",
		"-Dskywalking.collector.backend_service="+listener.Addr().String(), "-Dskywalking.meter.report_interval=1",
		"-Dskywalking.logging.output=CONSOLE", "-Dskywalking.logging.level=OFF", "testdata/shop/Busy.java",
	).Start(t)

	db.WaitFor(t, "busy\t1\t1\t1\t1\t1", `
		SELECT service_name, sum(old_gc_count) >= 3, sum(gc_ms) > 0, max(heap_limit_bytes) BETWEEN 100e6 AND 135e6,
			max(max_heap_bytes) BETWEEN 1e6 AND 135e6, max(max_threads) > 5 AND max(max_cpu_percent) > 0
		FROM dws_jvm_min GROUP BY service_name`)
	db.WaitFor(t, "orders_placed\t{'channel':'网站'}\t7\nqueue_length\t{}\t2.5",
		"SELECT name, labels, argMax(value, time) FROM dws_meter_min WHERE name IN ('orders_placed', 'queue_length') AND service_name = 'busy' GROUP BY ALL ORDER BY ALL")
	db.WaitFor(t, "[0,10,100]\t[1,2,1]", "SELECT lower_bounds, counts FROM dws_meter_histogram_min WHERE name = 'order_size' ORDER BY time DESC LIMIT 1")
	// The agent reports its meters even before it has any.
	db.Want(t, "", "SELECT reason, detail FROM rejected_records WHERE reason != 'empty'")
}
