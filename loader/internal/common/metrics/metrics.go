// Package metrics tells the outside how the loader is doing.
package metrics

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The loader's metrics. Their help texts say what they count.
var (
	Records  = counter("records_total", "Records loaded into a landing table, rejected ones included.", "table")
	Bytes    = counter("bytes_total", "Bytes of JSON loaded into a landing table.", "table")
	Rejected = counter("rejected_records_total", "Records set aside in rejected_records.", "reason")
	Skipped  = counter("skipped_offsets_total", "Offsets not loaded: already_loaded, or expired from Kafka first.", "cause")
	Retries  = counter("retries_total", "Steps that failed and were tried again.", "step")
	Replays  = counter("replayed_batches_total", "Unfinished batches that were read again and finished.", "table")

	BatchRecords = histogram("batch_records", "Records in a batch.", prometheus.ExponentialBuckets(1, 4, 10))
	BatchBytes   = histogram("batch_bytes", "Bytes of JSON in a batch.", prometheus.ExponentialBuckets(1024, 4, 10))
	InsertTime   = histogram("insert_duration_seconds", "Time of an insert, views included.", prometheus.ExponentialBuckets(0.025, 2, 12))

	Lag = promauto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "skyhouse_partition_lag", Help: "Offsets that the group has yet to load.",
	}, []string{"topic", "partition"})
	Held = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "skyhouse_held_workers", Help: "Workers waiting for a schema change or a rebuild.",
	})

	_ = promauto.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "skyhouse_newest_record_age_seconds", Help: "Age of the newest loaded record by its Kafka timestamp, NaN before the first.",
	}, newestRecordAge)
)

// Alerts watch these two, and Prometheus sees no rise in a counter that it never saw at 0.
func init() {
	Skipped.WithLabelValues("expired")
	Retries.WithLabelValues("insert")
}

var newestRecordMillis atomic.Int64

// Loaded notes the Kafka timestamp of a loaded record.
func Loaded(unixMillis int64) {
	for {
		newest := newestRecordMillis.Load()
		if unixMillis <= newest || newestRecordMillis.CompareAndSwap(newest, unixMillis) {
			return
		}
	}
}

func newestRecordAge() float64 {
	if newest := newestRecordMillis.Load(); newest > 0 {
		return time.Since(time.UnixMilli(newest)).Seconds()
	}
	return math.NaN()
}

func counter(name, help, label string) *prometheus.CounterVec {
	return promauto.NewCounterVec(prometheus.CounterOpts{Namespace: "skyhouse", Name: name, Help: help}, []string{label})
}

func histogram(name, help string, buckets []float64) prometheus.Histogram {
	return promauto.NewHistogram(prometheus.HistogramOpts{Namespace: "skyhouse", Name: name, Help: help, Buckets: buckets})
}
