package privacy

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"skyhouse/tests/harness"
)

func TestMaskingNeedsMemoryInProportion(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	const logs = 4000 // Of 4 KB each, so 16 MB in one batch.
	var file bytes.Buffer
	for i := range logs {
		body := strings.Repeat(fmt.Sprintf(`{\"token\":\"hush%06d\",\"note\":\"%s\"},`, i, strings.Repeat("x", 30)), 60)
		fmt.Fprintf(&file, `{"service":"orders","body":{"text":{"text":"%s"}}}`+"\n", body)
	}
	db.MustRun(t, "load", "--type", "log", harness.WriteFile(t, "logs.jsonl", file.Bytes()), "--clickhouse", db.DSN()+"?max_memory_usage=350000000")
	db.Want(t, "", "SELECT left(error, 200) FROM loader_attempts WHERE state = 'failed' LIMIT 1")
	db.Want(t, logs, "SELECT countIf(countSubstrings(body, '***') = 60 AND body NOT LIKE '%hush%') FROM dwd_log")
}
