package faults

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// spareDatabases saves most tests a migration, which costs more than they do. A nil is one yet to be made.
// More would slow every test, since several shipped views read the definitions of all tables on the server.
var spareDatabases = func() chan *harness.Database {
	spare := make(chan *harness.Database, 4)
	for range cap(spare) {
		spare <- nil
	}
	return spare
}()

// borrowDatabase gives a migrated database with no rows. The test must undo its changes to the schema.
func borrowDatabase(t *testing.T) *harness.Database {
	t.Helper()
	db := <-spareDatabases
	t.Cleanup(func() {
		if t.Failed() {
			db = nil
		}
		spareDatabases <- db
	})
	if db == nil {
		db = harness.SharedClickHouse(t).Database(harness.Name("faults"))
		db.MustRun(t, "migrate", "up")
	}
	db.StopSchedules()
	t.Cleanup(func() {
		db.WaitFor(t, 0, "SELECT count() FROM system.processes WHERE current_database = currentDatabase() AND query_kind = 'Insert'")
		for _, table := range db.Column(t, `SELECT DISTINCT table FROM system.parts
			WHERE database = currentDatabase() AND active AND NOT match(table, '^(schema|setting)_')`) {
			db.Exec(t, "TRUNCATE TABLE "+table)
		}
	})
	return db
}

// A rig is a topic, a group and a database, with the totals of all that was sent.
type rig struct {
	*testing.T
	db           *harness.Database
	kafka        *harness.Kafka
	admin        *kadm.Client
	topic, group string
	totals       *harness.Totals
}

// newRig runs the test in parallel, on the shared servers.
func newRig(t *testing.T, partitions int) *rig {
	t.Helper()
	t.Parallel()
	return newRigOn(t, borrowDatabase(t), harness.SharedKafka(t), partitions)
}

func newRigOn(t *testing.T, db *harness.Database, kafka *harness.Kafka, partitions int) *rig {
	t.Helper()
	return &rig{
		T: t, db: db, kafka: kafka, admin: kafka.Admin(t),
		topic: kafka.NewTopic(t, partitions), group: harness.Name("group"), totals: harness.NewTotals(),
	}
}

var lastSeed atomic.Uint64

func generate(count int) []*traffic.Segment {
	return slices.Collect(traffic.Generate(traffic.Options{Seed: lastSeed.Add(1), Count: count}))
}

// send produces segments that every table must end up with.
func (r *rig) send(count int) {
	r.Helper()
	segments := generate(count)
	r.totals.Add(segments...)
	r.kafka.ProduceSegments(r, r.topic, segments...)
}

// A loader is a `skyhouse run` behind proxies of its own.
type loader struct {
	*harness.Process
	rig               *rig
	kafka, clickHouse *harness.Proxy
}

// newLoader does not start it yet, so that traps can be set first.
func (r *rig) newLoader() *loader {
	return &loader{rig: r, kafka: r.kafka.Proxy(r, nil), clickHouse: r.db.Server.Proxy(r, nil)}
}

func (r *rig) start(flags ...string) *loader { return r.newLoader().start(flags...) }

// command is `skyhouse run` with one worker. The defaults are variables, so that flags override them.
func (r *rig) command(flags ...string) harness.Command {
	command := r.db.Command(append([]string{"run"}, flags...)...)
	command.Env = append(command.Env, "SKYHOUSE_BROKERS="+r.kafka.Addr(), "SKYHOUSE_TOPIC="+r.topic, "SKYHOUSE_GROUP="+r.group,
		"SKYHOUSE_WORKERS=1", "SKYHOUSE_SESSION_TIMEOUT=3s", "SKYHOUSE_BATCH_WAIT=500ms")
	return command
}

func (l *loader) start(flags ...string) *loader {
	command := l.rig.command(flags...)
	command.Env = append(command.Env, "SKYHOUSE_BROKERS="+l.kafka.Addr(), "SKYHOUSE_CLICKHOUSE="+l.dsn())
	l.Process = command.Start(l.rig)
	return l
}

func (l *loader) dsn() string { return "clickhouse://" + l.clickHouse.Addr() + "/" + l.rig.db.Name }

// steps lists the life of a batch.
var steps = []harness.Step{
	harness.IntentRequest, harness.IntentAnswer, harness.OpenRequest, harness.GateAnswer, harness.InsertRequest,
	harness.InsertData, harness.InsertAnswer, harness.DoneRequest, harness.AdvanceRequest, harness.AdvanceAnswer,
}

func (l *loader) trap(step harness.Step) *harness.Trap {
	switch step {
	case harness.IntentRequest, harness.IntentAnswer, harness.AdvanceRequest, harness.AdvanceAnswer:
		return l.kafka.Trap(step)
	}
	return l.clickHouse.Trap(step)
}

// stallAt starts a loader and returns when its first batch is held at the step.
func (r *rig) stallAt(step harness.Step, flags ...string) (*loader, *harness.Trap) {
	r.Helper()
	l := r.newLoader()
	trap := l.trap(step)
	l.start(flags...)
	trap.Wait(r)
	return l, trap
}

// crashAt runs a loader up to the step of its first batch, and kills it there.
func (r *rig) crashAt(step harness.Step, flags ...string) {
	r.Helper()
	l, trap := r.stallAt(step, flags...)
	l.Kill()
	trap.Cut()
}

func (r *rig) drain(flags ...string) harness.Result {
	r.Helper()
	return r.command(append(flags, "--drain")...).Run(r).WantExit(r, 0)
}

// awaitCaughtUp waits until the group's commits are at the ends of the partitions.
func (r *rig) awaitCaughtUp() {
	r.Helper()
	harness.Eventually(r, func() error {
		ends, err := r.admin.ListEndOffsets(r.Context(), r.topic)
		if err == nil {
			err = ends.Error()
		}
		if err != nil {
			return err
		}
		commits, err := r.admin.FetchOffsets(r.Context(), r.group)
		for number, end := range ends[r.topic] {
			if commit, _ := commits.Lookup(r.topic, number); err == nil && commit.At < end.Offset {
				return fmt.Errorf("partition %d is at %d of %d", number, commit.At, end.Offset)
			}
		}
		return err
	})
}

func (r *rig) members() []string { return r.membersOf(r.group) }

func (r *rig) membersOf(group string) (ids []string) {
	groups, _ := r.admin.DescribeGroups(r.Context(), group) // A group that is not there has none.
	for _, member := range groups[group].Members {
		ids = append(ids, member.MemberID)
	}
	return ids
}

func (r *rig) awaitMembers(count int) { r.awaitMembersOf(r.group, count) }

func (r *rig) awaitMembersOf(group string, count int) {
	r.Helper()
	harness.Eventually(r, func() error {
		if members := r.membersOf(group); len(members) != count {
			return fmt.Errorf("group %s has the members %v, want %d", group, members, count)
		}
		return nil
	})
}

// commit sets the group's offset in the first partitions, as an operator's tool does. Without notes it clears the metadata.
func (r *rig) commit(offset int64, partitions int, notes ...map[string]any) {
	r.Helper()
	r.awaitMembers(0)
	var offsets kadm.Offsets
	for i := range partitions {
		o := kadm.Offset{Topic: r.topic, Partition: int32(i), At: offset, LeaderEpoch: -1}
		if len(notes) > 0 {
			text, err := json.Marshal(notes[i])
			harness.Must(r, err)
			o.Metadata = string(text)
		}
		offsets.Add(o)
	}
	harness.Must(r, r.admin.CommitAllOffsets(r.Context(), r.group, offsets))
}

const brokenTable = "dws_trace_service_min_state"

// breakTable makes one rollup refuse every row, so that a batch reaches only some of the tables.
func (r *rig) breakTable() (mend func()) { return r.db.BreakRollup(r) }

// failBatch sends segments, and ends their loader while only some tables have them.
func (r *rig) failBatch(count int, end func(*loader)) {
	r.Helper()
	r.send(count)
	mend := r.breakTable()
	l := r.start()
	l.WaitLog(r, "out_of_order")
	end(l)
	mend()
}

// leaveUnfinished is failBatch with no attempt left open. It gives the batch's id.
func (r *rig) leaveUnfinished(count int) string {
	r.Helper()
	r.failBatch(count, func(l *loader) { l.Terminate(r).WantExit(r, 0) })
	return r.db.Scalar(r, "SELECT batch_id FROM unfinished_batches")
}

// wantExact compares every table with the totals, and wants no batch left open.
func (r *rig) wantExact() {
	r.Helper()
	r.db.WantExact(r, r.totals)
	r.db.Want(r, 0, "SELECT count() FROM unfinished_batches")
}

// wantLine wants a line whose first fields are these.
func wantLine(t *testing.T, output string, fields ...string) {
	t.Helper()
	for line := range strings.Lines(output) {
		if got := strings.Fields(line); len(got) >= len(fields) && slices.Equal(got[:len(fields)], fields) {
			return
		}
	}
	t.Errorf("no line starts with %q:\n%s", fields, output)
}
