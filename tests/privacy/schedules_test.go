package privacy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// hour_roller withdraws a key in the same way if it runs between the erasure of the minutes and that of the hours.
func TestEraseKeepsTheCountOfAnHourWithAWithdrawnKey(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	at := time.Now().Add(-10 * time.Minute)
	// Which of two equal keys survives is chance, so there are many.
	calls := func(who string) (segments []*traffic.Segment) {
		for _, letter := range "abcdefghijklmnopqrst" {
			segments = append(segments, traffic.New("shop::dc1::orders").At(at).Endpoint(fmt.Sprintf("/%c %s", letter, who)).Segment())
		}
		return segments
	}
	db.Load(t, calls("fernleaf")...)
	db.RollHours(t)
	db.Exec(t, "TRUNCATE TABLE dws_trace_endpoint_min_state")
	db.Load(t, append(calls("***"), calls("***")...)...)
	db.RollHours(t)
	db.StopSchedules()
	db.Want(t, 20, "SELECT count() FROM dws_trace_hour_state FINAL WHERE endpoint_name LIKE '%fernleaf' AND request_count = 0")

	db.MustRun(t, "erase", "fernleaf", "--yes")
	db.Want(t, "shop::dc1::orders\t20\t40", "SELECT service, count(), sum(request_count) FROM dws_trace_endpoint_hour GROUP BY service")
}

func TestEraseKeepsRowsApartWhoseKeyIsMaterialized(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	db.Exec(t, `CREATE TABLE visits (who String, id UInt64 MATERIALIZED cityHash64(who), times SimpleAggregateFunction(sum, UInt64))
		ENGINE = ReplacingMergeTree ORDER BY id`)
	db.Exec(t, "INSERT INTO visits VALUES ('fernleaf', 1), ('***', 2), ('moss', 4)")

	db.MustRun(t, "erase", "fernleaf", "--yes")
	db.Want(t, "[('***',3),('moss',4)]", "SELECT arraySort(groupArray((who, times))) FROM visits FINAL")
}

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
