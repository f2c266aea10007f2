package e2e

import (
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	common "skywalking.apache.org/repo/goapi/collect/common/v3"
	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func TestJVMMetricsAndMetersAreLoadedCheckedAndRepaired(t *testing.T) {
	t.Parallel()
	const service, instance = "shop::prod_dc1::orders", "abc@10.0.0.1"
	db, kafka := harness.SharedClickHouse(t).Migrated(t), harness.SharedKafka(t)
	minute := time.Now().Truncate(time.Minute).Add(-10 * time.Minute)
	at := func(second int64) int64 { return minute.UnixMilli() + 1000*second }
	encode := func(message proto.Message) []byte {
		encoded, err := proto.Marshal(message)
		harness.Must(t, err)
		return encoded
	}
	sample := func(second int64, cpu float64) *agent.JVMMetric {
		return &agent.JVMMetric{
			Time: at(second), Cpu: &common.CPU{UsagePercent: cpu}, Thread: &agent.Thread{LiveCount: 20 + second, BlockedStateThreadCount: 2},
			Memory: []*agent.Memory{{Used: 7, Max: -1}, {IsHeap: true, Used: 1000 + second, Max: 4096}},
			Gc:     []*agent.GC{{Phase: agent.GCPhase_NEW, Count: 2, Time: 5}, {Phase: agent.GCPhase_OLD, Count: 1, Time: 300}},
		}
	}
	jvm := func(service string, samples ...*agent.JVMMetric) []byte {
		return encode(&agent.JVMMetricCollection{Service: service, ServiceInstance: instance, Metrics: samples})
	}
	meters := func(second int64, value float64) []byte {
		labels := []*agent.Label{{Name: "pool", Value: `a"b`}, {Name: "area", Value: "x"}}
		return encode(&agent.MeterDataCollection{MeterData: []*agent.MeterData{
			{Service: service, ServiceInstance: instance, Timestamp: at(second), Metric: &agent.MeterData_SingleValue{SingleValue: &agent.MeterSingleValue{Name: "jobs", Labels: labels, Value: value}}},
			{Metric: &agent.MeterData_Histogram{Histogram: &agent.MeterHistogram{Name: "wait", Values: []*agent.MeterBucketValue{{IsNegativeInfinity: true, Count: second}, {Bucket: 2.5, Count: 1}}}}},
		}})
	}
	segments, jvmTopic, meterTopic := kafka.NewTopic(t, 1), kafka.NewTopic(t, 2), kafka.NewTopic(t, 2)
	kafka.ProduceSegments(t, segments, traffic.New(service).Instance(instance).At(minute).Latency(900).Segment())
	kafka.Produce(t, jvmTopic, jvm(service, sample(1, 10)), jvm(service, sample(59, 30), sample(60, math.NaN())),
		jvm(service), jvm("", sample(1, 1)), jvm(service, sample(-30*86400, 1)), []byte{0xff})
	kafka.Produce(t, meterTopic, meters(0, 5), meters(40, 1.5), meters(20, 8.5))
	for range 2 {
		db.Drain(t, kafka, segments, "--jvm-topic", jvmTopic, "--meter-topic", meterTopic)
	}
	db.MustRun(t, "retry")

	want := func() {
		t.Helper()
		db.Want(t, "2\t20\t30\t1001\t1059\t4096\t7\t4\t10\t2\t600\t610\t79\t2\n1\t0\t0\t1060\t1060\t4096\t7\t2\t5\t1\t300\t305\t80\t2", `
			SELECT sample_count, avg_cpu_percent, max_cpu_percent, min_heap_bytes, max_heap_bytes, heap_limit_bytes, max_non_heap_bytes,
				young_gc_count, young_gc_ms, old_gc_count, old_gc_ms, gc_ms, max_threads, max_blocked_threads
			FROM dws_jvm_min ORDER BY time`)
		db.Want(t, "900\t610", "SELECT max_used_time, gc_ms FROM dws_trace_instance_min JOIN dws_jvm_min USING (time, app_code, environment, data_center, service_name, service_ip)")
		db.Want(t, "orders\tjobs\t{'area':'x','pool':'a\"b'}\t1.5\t1.5\t8.5\t5", "SELECT service_name, name, labels, value, min_value, max_value, avg_value FROM dws_meter_min")
		db.Want(t, "wait\t[-inf,2.5]\t[40,1]", "SELECT name, lower_bounds, counts FROM dws_meter_histogram_min")
		db.Want(t, "['no_metrics','no_service','too_old','undecodable']", "SELECT arraySort(groupArray(reason)) FROM rejected_records WHERE landing_table = 'ods_jvm_metric'")
	}
	want()
	for _, table := range []string{"dws_jvm_min_state", "dwd_meter"} {
		db.Exec(t, "TRUNCATE TABLE "+table)
	}
	db.Run(t, "check", "--repair").WantExit(t, 0, "repaired: dws_jvm_min_state", "repaired: dwd_meter")
	want()
	day := minute.UTC().Format(time.DateOnly)
	for landing, detail := range map[string]string{"ods_jvm_metric": "dwd_jvm_metric", "ods_meter": "dwd_meter"} {
		rows := db.Text(t, "SELECT * FROM "+detail+" ORDER BY time")
		db.Exec(t, "TRUNCATE TABLE "+landing)
		db.MustRun(t, "rebuild", detail, "--from", day, "--to", day)
		db.Want(t, rows, "SELECT * FROM "+detail+" ORDER BY time")
	}
}
