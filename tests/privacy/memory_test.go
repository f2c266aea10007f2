package privacy

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

func TestMaskingNeedsMemoryInProportion(t *testing.T) {
	t.Parallel()
	db := harness.NewClickHouse(t, sandbox.ClickHouseOptions{ServerXML: sandbox.QueryLogsXML}).Migrated(t)
	const logs = 4000 // Of 4 KB each, so 16 MB in one batch.
	var file bytes.Buffer
	for i := range logs {
		body := strings.Repeat(fmt.Sprintf(`{\"token\":\"hush%06d\",\"note\":\"%s\"},`, i, strings.Repeat("x", 30)), 60)
		fmt.Fprintf(&file, `{"service":"orders","body":{"text":{"text":"%s"}}}`+"\n", body)
	}
	db.MustRun(t, "load", "--type", "log", harness.WriteFile(t, "logs.jsonl", file.Bytes()))
	db.Exec(t, "SYSTEM FLUSH LOGS")
	// A query's own figure leaves out its views.
	if peak := db.Int(t, "SELECT max(peak_memory_usage) FROM system.query_views_log WHERE view_name LIKE '%.ods_log_mv'"); peak == 0 || peak > 20*file.Len() {
		t.Errorf("masking %d bytes took %d", file.Len(), peak)
	}
	db.Want(t, logs, "SELECT countIf(countSubstrings(body, '***') = 60 AND body NOT LIKE '%hush%') FROM dwd_log")
}
