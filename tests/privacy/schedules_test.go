package privacy

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"skyhouse/tests/harness"
)

func TestEraseOutlastsAScheduledViewThatHasReadTheValue(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	db.Exec(t, "CREATE TABLE mine ENGINE = MergeTree ORDER BY () AS SELECT 'fernleaf' AS who")
	db.Exec(t, "CREATE TABLE copies AS mine")
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	gate := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodGet {
			<-released
		}
	}))
	t.Cleanup(gate.Close)
	t.Cleanup(release)
	// The sort writes nothing until the gate has answered.
	db.Exec(t, `CREATE MATERIALIZED VIEW copier REFRESH EVERY 1 YEAR APPEND TO copies AS
		SELECT who FROM (SELECT who FROM mine UNION ALL SELECT line FROM url(?, LineAsString)) ORDER BY who
		SETTINGS http_receive_timeout = 600, max_threads = 2`, gate.URL)
	db.Exec(t, "SYSTEM START VIEW copier")
	db.WaitFor(t, 1, "SELECT read_rows > 0 FROM system.view_refreshes WHERE database = currentDatabase() AND view = 'copier'")

	erasure := db.Start(t, "erase", "fernleaf", "--yes")
	erasure.WaitLog(t, "waiting for ClickHouse to delete the old parts")
	release()
	erasure.Wait(t).WantExit(t, 0, "No table holds it")
	db.Exec(t, "SYSTEM WAIT VIEW copier")
	db.Want(t, "***", "SELECT who FROM copies")
}
