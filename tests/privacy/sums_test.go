package privacy

import (
	"fmt"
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

func TestEraseAddsUpRowsByAnyKindOfKey(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	db.Exec(t, `CREATE TABLE materialized_key (who String, id UInt64 MATERIALIZED cityHash64(who), times SimpleAggregateFunction(sum, UInt64))
		ENGINE = ReplacingMergeTree ORDER BY id`)
	db.Exec(t, "INSERT INTO materialized_key VALUES ('fernleaf', 1), ('***', 2), ('moss', 4)")
	db.Exec(t, `CREATE TABLE no_key (who String, times SimpleAggregateFunction(sum, UInt64))
		ENGINE = ReplacingMergeTree ORDER BY () SETTINGS allow_suspicious_primary_key = 1`)
	db.Exec(t, "INSERT INTO no_key VALUES ('fernleaf', 1)")

	db.MustRun(t, "erase", "fernleaf", "--yes")
	db.Want(t, "[('***',3),('moss',4)]", "SELECT arraySort(groupArray((who, times))) FROM materialized_key FINAL")
	db.Want(t, "***\t1", "SELECT who, times FROM no_key FINAL")
}

func TestEraseTakesOtherColumnsFromTheNewerRow(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	db.Exec(t, `CREATE TABLE visits (
			who String, tags Map(String, String), details JSON, floor Variant(UInt8, Date), room Nullable(UInt8),
			revision UInt8, times SimpleAggregateFunction(sum, UInt64)
		) ENGINE = ReplacingMergeTree(revision) ORDER BY who`)
	db.Exec(t, `INSERT INTO visits VALUES
		('a fernleaf', {'k': 'old'}, '{"n":1}', 1, 7, 1, 1), ('a ***', {'k': 'new'}, '{"n":2}', 2, NULL, 2, 2),
		('b fernleaf', {'k': 'new'}, '{"n":2}', 2, NULL, 2, 2), ('b ***', {'k': 'old'}, '{"n":1}', 1, 7, 1, 1)`)

	db.MustRun(t, "erase", "fernleaf", "--yes")
	db.Want(t, "['a ***','b ***']", `SELECT arraySort(groupArray(who)) FROM visits FINAL
		WHERE (tags['k'], toString(details.n), toString(floor), revision, times) = ('new', '2', '2', 2, 3) AND room IS NULL`)
}
