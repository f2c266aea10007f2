package replicas

import (
	"fmt"
	"net"
	"os"
	"testing"

	"skyhouse/tests/harness"
)

// zooKeeperJar is from Debian's package zookeeper.
const zooKeeperJar = "/usr/share/java/zookeeper.jar"

type zooKeeper struct {
	*harness.Process
	owner  *testing.T // The test that it must last for.
	config string
	port   int
}

func startZooKeeper(t *testing.T) *zooKeeper {
	t.Helper()
	if _, err := os.Stat(zooKeeperJar); err != nil {
		t.Fatalf("install Debian's package zookeeper: %v", err)
	}
	z := &zooKeeper{owner: t, port: harness.ReservePort(t)}
	z.config = harness.WriteFile(t, "zoo.cfg", fmt.Appendf(nil,
		"dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\nadmin.enableServer=false\nforceSync=no\ntickTime=1000\n", t.TempDir(), z.port))
	z.start()
	return z
}

func (z *zooKeeper) start() {
	z.Process = harness.Command{Program: "java", Args: []string{
		"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", zooKeeperJar, "org.apache.zookeeper.server.ZooKeeperServerMain", z.config,
	}}.Start(z.owner)
	harness.Eventually(z.owner, func() error {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", z.port))
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// clientXML has a short session, since a replica counts as up until its session ends.
func (z *zooKeeper) clientXML() string {
	return fmt.Sprintf("<zookeeper><node><host>127.0.0.1</host><port>%d</port></node><session_timeout_ms>6000</session_timeout_ms></zookeeper>", z.port)
}
