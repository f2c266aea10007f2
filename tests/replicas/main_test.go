// Package replicas tests the built binary on replicas of the full ClickHouse 25.8 server, with ZooKeeper.
package replicas

import (
	"testing"

	"skyhouse/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
