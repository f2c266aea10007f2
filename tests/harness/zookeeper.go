package harness

import (
	"fmt"
	"net"
	"os"
	"testing"
)

// zooKeeperJar is from Debian's package zookeeper.
const zooKeeperJar = "/usr/share/java/zookeeper.jar"

// ZooKeeper is one server, for replicas.
type ZooKeeper struct {
	*Process
	owner  *testing.T // The test that it must last for.
	config string
	port   int
}

// StartZooKeeper starts one that lasts for the test.
func StartZooKeeper(t *testing.T) *ZooKeeper {
	t.Helper()
	if _, err := os.Stat(zooKeeperJar); err != nil {
		t.Fatalf("install Debian's package zookeeper: %v", err)
	}
	z := &ZooKeeper{owner: t, port: ReservePort(t)}
	z.config = WriteFile(t, "zoo.cfg", fmt.Appendf(nil,
		"dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\nadmin.enableServer=false\nforceSync=no\ntickTime=1000\n", t.TempDir(), z.port))
	z.Start()
	return z
}

// Start starts it again after a kill.
func (z *ZooKeeper) Start() {
	z.Process = Command{Program: "java", Args: []string{
		"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", zooKeeperJar, "org.apache.zookeeper.server.ZooKeeperServerMain", z.config,
	}}.Start(z.owner)
	Eventually(z.owner, func() error {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", z.port))
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// ClientXML has a short session, since a replica counts as up until its session ends.
func (z *ZooKeeper) ClientXML() string {
	return fmt.Sprintf("<zookeeper><node><host>127.0.0.1</host><port>%d</port></node><session_timeout_ms>6000</session_timeout_ms></zookeeper>", z.port)
}
