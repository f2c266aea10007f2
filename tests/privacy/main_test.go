// Package privacy tests the mask rules and skyhouse erase.
package privacy

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	common "skywalking.apache.org/repo/goapi/collect/common/v3"
	agent "skywalking.apache.org/repo/goapi/collect/language/agent/v3"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func TestMain(m *testing.M) { harness.Main(m) }

func tag(key, value string) *common.KeyStringValuePair {
	return &common.KeyStringValuePair{Key: key, Value: value}
}

// everywhere gives a segment that has a text in every field that agents fill with what they see.
func everywhere(text string) *traffic.Segment {
	segment := traffic.New("shop::dc1::orders").At(time.Now().Add(-10*time.Minute)).Endpoint("GET:/u "+text+" x").CalledBy("shop::dc1::gateway").
		SQL("SELECT * FROM `"+text+"`", 5).Failed().Segment()
	entry, call := segment.Spans[0], segment.Spans[1]
	entry.Refs[0].ParentEndpoint, entry.Refs[0].NetworkAddressUsedAtPeer = "to "+text, text
	entry.Tags = append(entry.Tags, tag("customer", text), tag(text, "as a key"))
	call.Peer = text + ":3306"
	call.Logs = []*agent.Log{{Time: call.StartTime, Data: []*common.KeyStringValuePair{tag("message", "no\n"+text+"\\")}}}
	return segment
}

// loadEverywhere loads a text in a segment, a rejected segment, a log, a meter, and records that are undecodable or too large.
func loadEverywhere(t *testing.T, db *harness.Database, text string) {
	t.Helper()
	rejected := everywhere(text)
	rejected.Service = ""
	db.Load(t, everywhere(text), rejected)
	quoted, err := json.Marshal(text)
	harness.Must(t, err)
	db.MustRun(t, "load", "--type", "log", harness.WriteFile(t, "log.jsonl", fmt.Appendf(nil,
		`{"service":"shop::dc1::orders","endpoint":%[1]s,"body":{"text":{"text":%[1]s}},"tags":{"data":[{"key":"customer","value":%[1]s}]}}`, quoted)))
	db.MustRun(t, "load", "--type", "meter", harness.WriteFile(t, "meter.jsonl", fmt.Appendf(nil,
		`{"meterData":[{"service":"shop::dc1::orders","singleValue":{"name":"logins","labels":[{"name":"who","value":%s}],"value":1}}]}`, quoted)))
	kafka := harness.SharedKafka(t)
	topic := kafka.NewTopic(t, 1)
	large := everywhere(text)
	large.Spans[1].OperationName = string(make([]byte, 9000))
	kafka.Produce(t, topic, append(traffic.Marshal(everywhere(text)), 0xff), traffic.Marshal(large))
	db.Drain(t, kafka, topic, "--max-record-bytes", "8000")
}

// holders lists the tables of a database that have some text in any column. It knows nothing of the product's own search.
func holders(t *testing.T, db *harness.Database, text string) (tables []string) {
	t.Helper()
	for _, table := range db.Column(t, `SELECT DISTINCT table FROM system.parts WHERE database = currentDatabase() AND active AND rows > 0
		AND table != 'setting_mask_rules' AND NOT startsWith(table, 'schema_') ORDER BY table`) {
		if db.Int(t, "SELECT countIf(position(formatRow('RowBinary', *), ?) > 0) FROM `"+table+"`", text) > 0 {
			tables = append(tables, table)
		}
	}
	return tables
}

const validJSON = `SELECT
	(SELECT countIf(NOT isValidJSON(payload)) FROM ods_trace_segment WHERE decode_problem = '')
	+ (SELECT countIf(NOT isValidJSON(spans) OR NOT isValidJSON(refs)) FROM dwd_trace_segment)`
