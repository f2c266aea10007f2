//go:build interop

package interop

import (
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

const oapVersion, javaAgentVersion = "10.1.0", "9.3.0"

// A Python gateway calls a Java service. Both report to OAP over gRPC.
func TestJavaAndPythonAgentsThroughOAPExporter(t *testing.T) {
	db := startLoader(t, "skywalking-export-trace", "skywalking-export-log")
	backend := startOAP(t, "OAP_EXPORTER=default", "OAP_BROKERS="+harness.SharedKafka(t).Addr())
	orders := startJavaOrders(t, backend)
	gateway := startPython(t, "gateway", int(orders), []string{"SW_AGENT_PROTOCOL=grpc", "SW_AGENT_COLLECTOR_BACKEND_SERVICES=" + backend.grpc})

	checkShop(t, db, gateway, orders)

	// Each placed order is confirmed on another thread, which checkShop found to be no edge.
	db.Want(t, checkouts-failures, "SELECT count() FROM dwd_trace_segment WHERE segment_kind = 'async' AND endpoint_name = 'confirm'")
	db.Want(t, "1\t0", "SELECT count() > 0, countIf(ip = '' OR length(service_id) != 32) FROM dwd_trace_segment WHERE service_name = 'orders'")
}

// oapZone is a zone in which it is now midday. OAP makes no tables for days before its start, so it would lose yesterday's segments.
var oapZone = func() *time.Location {
	hours := 12 - time.Now().UTC().Hour()
	return time.FixedZone(fmt.Sprintf("GMT%+d", hours), hours*3600)
}()

// An oap is known by the addresses of its two ports.
type oap struct{ grpc, http string }

// startOAP takes further variables of testdata/oap/application.yml.
func startOAP(t *testing.T, variables ...string) oap {
	grpcPort, httpPort, classPath := harness.ReservePort(t), harness.ReservePort(t), filepath.Join(jars(t, "server-starter", oapVersion), "*")
	command := java("-Duser.timezone="+oapZone.String(), "-cp", "testdata/oap:"+classPath, "org.apache.skywalking.oap.server.starter.OAPServerStartUp")
	command.Env = slices.Concat(variables, []string{fmt.Sprint("OAP_GRPC_PORT=", grpcPort), fmt.Sprint("OAP_HTTP_PORT=", httpPort)})
	process, started := command.Start(t), oap{fmt.Sprint("127.0.0.1:", grpcPort), fmt.Sprint("127.0.0.1:", httpPort)}
	harness.Eventually(t, func() error {
		if !process.Running() {
			t.Fatal("OAP ended while starting")
		}
		connection, err := net.Dial("tcp", started.grpc)
		if err != nil {
			return err
		}
		return connection.Close()
	})
	return started
}

func startJavaOrders(t *testing.T, backend oap) service {
	dir, port := jars(t, "apm-agent", javaAgentVersion, "com.h2database:h2:2.1.212"), harness.ReservePort(t)
	agent := filepath.Join(dir, "apm-agent-"+javaAgentVersion+".jar")
	java("-javaagent:"+agent, "-cp", agent+":"+filepath.Join(dir, "h2-2.1.212.jar"),
		"-Dskywalking.agent.service_name=shop::prod_dc1::orders",
		"-Dskywalking.collector.backend_service="+backend.grpc,
		"-Dskywalking.logging.output=CONSOLE", "-Dskywalking.logging.level=WARN",
		"testdata/shop/Orders.java", fmt.Sprint(port),
	).Start(t)
	return service(port)
}

func jars(t *testing.T, artifact, version string, others ...string) string {
	dir, err := sandbox.CachedJars("skywalking-"+artifact+"-"+version, append(others, "org.apache.skywalking:"+artifact+":"+version)...)
	harness.Must(t, err)
	return dir
}

// java favours a quick start over speed.
func java(args ...string) harness.Command {
	return harness.Command{Program: "java", Args: slices.Concat([]string{"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8"}, args)}
}
