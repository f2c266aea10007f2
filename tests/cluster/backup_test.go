package cluster

import (
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

func TestBackupOfTwoShards(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, 2, sandbox.ClickHouseOptions{ServerXML: harness.BackupsXML(t.TempDir())})
	db, kafka := c.Migrated(t), harness.SharedKafka(t)
	topic, segments := kafka.NewTopic(t, 2), harness.Generate(1, 200)
	kafka.ProduceSegments(t, topic, segments[:100]...)
	db.Drain(t, kafka, topic)
	db.MustRun(t, "backup", "shard-{shard}")
	kafka.ProduceSegments(t, topic, segments[100:]...)
	db.Drain(t, kafka, topic)

	for _, node := range c.Nodes {
		node.Database("system").Exec(t, "DROP DATABASE "+db.Name+" SYNC SETTINGS check_table_dependencies = 0")
		node.Database("system").Exec(t, "DROP DATABASE "+db.Name+"_local SYNC")
	}
	db.MustRun(t, "restore", "shard-{shard}", "--cluster", harness.ClusterName)
	db.Want(t, 0, "SELECT count() FROM refresh_runs WHERE status = 'Disabled' OR view IN ('alert_judge', 'hour_roller') AND exception != ''")
	db.MustRun(t, "migrate", "up", "--cluster", harness.ClusterName).WantExit(t, 0, "nothing to do")
	db.Want(t, 100, "SELECT count() FROM dwd_trace_segment")
	db.Drain(t, kafka, topic)
	db.WantExact(t, harness.NewTotals(segments...))
	db.MustRun(t, "check")
}
