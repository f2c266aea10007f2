// Package cluster tests the built binary on several ClickHouse processes.
// They are dear to start, so each test takes one cluster through several steps.
package cluster

import (
	"strings"
	"testing"

	"skyhouse/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const appView = "views/rollup/dws_trace_app_min_mv.sql"

// deployment is a cluster, its front database on the first node, and the folder that it is migrated from.
type deployment struct {
	*harness.Cluster
	*harness.Database
	harness.Warehouse
}

// migrate runs a migrate command for the cluster, and wants this exit code and these texts.
func (d deployment) migrate(t *testing.T, code int, command string, texts ...string) harness.Result {
	t.Helper()
	return d.Migrate(t, d.Database, append(strings.Fields(command), "--cluster", harness.ClusterName)...).WantExit(t, code, texts...)
}

func (d deployment) front(node int) *harness.Database { return d.Front(d.Database, node) }
func (d deployment) local(node int) *harness.Database { return d.Local(d.Database, node) }
