package publish

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
)

// A backup is taken under load, and restored on a server that has nothing but the same configuration.
func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	options := sandbox.ClickHouseOptions{ServerXML: harness.BackupsXML(t.TempDir())}
	lost := newPipeline(t, options)
	folder := harness.Warehouse{Dir: t.TempDir()}
	folder.Write(t, "views/twice.sql", "CREATE FUNCTION twice AS (n) -> 2 * n")
	folder.Write(t, "views/mine.sql", "CREATE VIEW mine AS SELECT twice(count()) AS n FROM dwd_trace_segment")
	folder.Migrate(t, lost.Database, "up").WantExit(t, 0)
	lost.Exec(t, "CREATE VIEW by_hand AS SELECT 7")
	lost.Exec(t, "INSERT INTO setting_pipeline (name, value) VALUES ('publish_grace_seconds', 0)")

	topic, segments := lost.broker.NewTopic(t, 2), harness.Generate(1, 2000)
	run := []string{"run", "--brokers", lost.broker.Addr(), "--topic", topic, "--workers", "1"}
	lost.broker.ProduceSegments(t, topic, segments[:1900]...)
	loader := lost.Start(t, append(run, "--batch-rows", "20")...)
	lost.WaitFor(t, 1, "SELECT count() > 0 FROM dwd_trace_segment")
	lost.MustRun(t, "backup", "full").WantExit(t, 0, "is backed up")
	lost.MustRun(t, "backup", "File('later')", "--base", "full")
	lost.Run(t, "backup", "full").WantExit(t, 1, "already exists")
	lost.Run(t, "backup", "File('x'); DROP DATABASE x").WantExit(t, 1, "write the destination like")
	loader.Terminate(t).WantExit(t, 0)
	lost.broker.ProduceSegments(t, topic, segments[1900:]...)
	drain := append(run, "--drain")
	lost.MustRun(t, drain...)
	lost.Run(t, "restore", "later").WantExit(t, 1, "has tables")
	lost.Server.Kill()

	options.OutboundBroker = lost.broker.Addr()
	p := pipeline{Database: harness.NewClickHouse(t, options).Database(lost.Name), broker: lost.broker}
	p.Run(t, "restore", "absent").WantExit(t, 1, "not found")
	p.MustRun(t, "restore", "later")
	folder.Migrate(t, p.Database, "up").WantExit(t, 0, "nothing to do")
	p.MustRun(t, "check")
	p.Want(t, 1, "SELECT count() BETWEEN 1 AND 1899 AND count() = (SELECT sum(records) FROM loader_batches WHERE outcome = 'done') FROM dwd_trace_segment")
	p.MustRun(t, drain...).WantExit(t, 0, "ahead of the ledger")
	p.WantExact(t, harness.NewTotals(segments...))
	p.Want(t, "4000\t7\t2\t0", "SELECT n, (SELECT * FROM by_hand), twice(1), dictGet('pipeline_settings', 'value', 'publish_grace_seconds') FROM mine")
	p.publish(t)
	if len(p.edges(t)) == 0 || len(p.rows(t)) == 0 {
		t.Error("nothing was published after the restore")
	}

	// Once more, when Kafka has let go of a part of what came after the backup.
	var trimmed kadm.Offsets
	trimmed.AddOffset(topic, 0, 990, -1)
	_, err := p.broker.Admin(t).DeleteRecords(harness.Context(t), trimmed)
	harness.Must(t, err)
	p.Exec(t, "DROP DATABASE "+p.Name+" SYNC")
	p.MustRun(t, "restore", "full")
	kept := p.Int(t, "SELECT countIf(kafka_partition = 0) FROM ods_trace_segment")
	p.MustRun(t, drain...).WantExit(t, 0, fmt.Sprintf("partition=0 first=%d last=989", kept))
	p.Want(t, 2000-990+kept, "SELECT count() FROM dwd_trace_segment")
}
