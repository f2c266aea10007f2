package publish

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

// 50,000 rows a minute.
var rowsOfLevel = map[string]int{"endpoint": 35_000, "instance": 2_000, "service": 450, "app": 50, "sql": 12_500}

// BenchmarkPublishing gives the share of one core that a whole server takes, and the rows that it reads:
// while it publishes 50,000 rollup rows and all of 10,000 edges every minute, and with nothing to publish.
// A server with no history and one with 7 days run side by side, so that both meet the same machine. Each
// round lasts a real minute at the shipped periods, so that reading back and merges count. It needs Linux.
//
//	go test ./tests/publish -run '^$' -bench . -benchtime 3x
func BenchmarkPublishing(b *testing.B) {
	servers := map[string]pipeline{}
	for _, days := range []int{0, 7} {
		p := newRunningPipeline(b, sandbox.ClickHouseOptions{})
		p.addHistory(b, days)
		p.Exec(b, `INSERT INTO dwd_trace_topology
			SELECT concat('shop::dc1::caller-', toString(number % 450)), concat('shop::dc1::callee-', toString(number)), 1713320388
			FROM numbers(10000)`)
		p.publish(b)
		servers[fmt.Sprintf("%dd", days)] = p
	}

	busy := map[string]float64{}
	minute := minutesAgo(100)
	for b.Loop() {
		minute = minute.Add(time.Minute)
		for _, p := range servers {
			for level, rows := range rowsOfLevel {
				p.fillRollup(b, level, minute, 1, rows)
			}
		}
		for name, value := range costOfMinute(b, servers,
			fmt.Sprintf("INSERT INTO rollup_minutes (time, changed_at) SELECT %d, now64(3)", minute.Unix()),
			"INSERT INTO topology_resends (reason) VALUES ('benchmark')") {
			busy[name] += value
		}
	}
	for name, idle := range costOfMinute(b, servers) {
		b.ReportMetric(busy[name]/float64(b.N), name)
		b.ReportMetric(idle, name+"-idle")
	}
	for _, p := range servers {
		p.Want(b, 0, countUnpublished)
		want(b, "rollup messages", 50_000*b.N, len(p.read(b, rollupTopic)))
		want(b, "edges", 10_000*(1+b.N), len(p.edges(b)))
	}
}

// costOfMinute measures the minute that begins with the statements.
func costOfMinute(b *testing.B, servers map[string]pipeline, statements ...string) map[string]float64 {
	b.Helper()
	costs := map[string]float64{}
	addTotals := func(sign float64) {
		for name, p := range servers {
			costs["%core-"+name] += sign * 100 * cpuTime(b, p.Server.PID()).Minutes()
			costs["rows-"+name] += sign * float64(p.Int(b, "SELECT value FROM system.events WHERE event = 'SelectedRows'"))
		}
	}
	// Begin and end between two runs, so that none is cut.
	time.Sleep(time.Until(time.Now().Round(30 * time.Second).Add(20 * time.Second)))
	addTotals(-1)
	for _, p := range servers {
		for _, statement := range statements {
			p.Exec(b, statement)
		}
	}
	time.Sleep(time.Minute)
	addTotals(1)
	return costs
}

// addHistory adds published days, with a batch a second and a hundredth of the rows a minute.
func (p pipeline) addHistory(b *testing.B, days int) {
	b.Helper()
	minutes := days * 1440
	from := minutesAgo(100 + minutes)
	for level, rows := range rowsOfLevel {
		for day := range days {
			p.fillRollup(b, level, from.Add(time.Duration(day)*24*time.Hour), 1440, max(1, rows/100))
		}
	}
	p.Exec(b, `INSERT INTO rollup_deliveries (time, key_hash, state, request_count, revision, recorded_at)
		SELECT ? + intDiv(number, 500) * 60 AS minute, cityHash64(number), arrayJoin(['sent', 'confirmed']), 20, minute * 1000, minute
		FROM numbers(?)`, from.Unix(), minutes*500)
	p.Exec(b, `INSERT INTO rollup_minutes (time, changed_at, published_through)
		SELECT toDateTime(? + number * 60) AS minute, minute + 60, minute + 180 FROM numbers(?)`, from.Unix(), minutes)
	p.Exec(b, `INSERT INTO loader_attempts (loaded_at, batch_id, landing_table, state, recorded_at, started_at, not_after, records)
		SELECT toDateTime(? + number) AS at, toString(number), 'ods_trace_segment', 'done', at, at, at + 60, 1000 FROM numbers(?)`, from.Unix(), minutes*60)
	p.WaitFor(b, 0, "SELECT count() FROM system.merges")
}

func (p pipeline) fillRollup(b *testing.B, level string, from time.Time, minutes, rows int) {
	b.Helper()
	values := map[string]string{
		"app_code":      "concat('app-', toString(n % 50))",
		"environment":   "'prod'",
		"data_center":   "'dc1'",
		"service_name":  "concat('service-', toString(n % 450))",
		"service_ip":    "IPv4NumToString(toUInt32(167772160 + n % 2000))",
		"ip":            "IPv4NumToString(toUInt32(167772160 + n % 2000))",
		"endpoint_name": "concat('GET:/api/v1/orders/{id}/part-', toString(intDiv(n, 2000)))",
		"sql_statement": "concat('SELECT id, customer_id, status, total, created_at FROM orders_', toString(intDiv(n, 2000)), ' ORDER BY created_at DESC')",
	}
	latencies := "arrayMap(i -> toInt32(cityHash64(number, i) % 200), range(20))"
	if minutes > 1 {
		latencies = "[toInt32(45)]" // History is never read, and a constant is far quicker to write.
	}
	var keys []string
	for _, name := range keysOfLevel[level] {
		keys = append(keys, values[name])
	}
	p.Exec(b, fmt.Sprintf(`INSERT INTO dws_trace_%s_min_state (time, %s, request_count, total_used_time, max_used_time, used_time_quantiles)
		WITH number %% %d AS n
		SELECT %d + intDiv(number, %[3]d) * 60, %[5]s, 20, 900 + n, 200,
			arrayReduce('quantilesBFloat16State(0.5, 0.95, 0.99)', %s)
		FROM numbers(%d)`,
		level, strings.Join(keysOfLevel[level], ", "), rows, from.Unix(), strings.Join(keys, ", "), latencies, minutes*rows))
}

func cpuTime(b *testing.B, pid int) time.Duration {
	b.Helper()
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	harness.Must(b, err)
	_, afterName, _ := strings.Cut(string(stat), ") ")
	var total time.Duration
	for _, field := range strings.Fields(afterName)[11:13] { // utime and stime, in hundredths of a second.
		ticks, err := strconv.Atoi(field)
		harness.Must(b, err)
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}
