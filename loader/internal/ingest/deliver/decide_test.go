package deliver

import (
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"skyhouse/loader/internal/common/ledger"
)

// The cases of the protocol. Each starts from a new batch, an open gate and no rivals.
func TestDecide(t *testing.T) {
	now := time.Now()
	type fact = func(*facts)
	var (
		begun       = func(f *facts) { f.own.Begun = true }
		done        = func(f *facts) { f.own.Done = true }
		abandoned   = func(f *facts) { f.own.Abandoned = true }
		hasRows     = func(f *facts) { f.own.Count, f.own.Landed = 2, make([]ledger.Position, 2) }
		rowsExpired = func(f *facts) { f.own.Landed = nil }
		manyRecords = func(f *facts) { f.records, f.own.LoadedAt = 2, now }
		inserting   = func(f *facts) { f.own.Inserting = true }
		tokensLost  = func(f *facts) { f.own.TokensLost = true }
		recordsGone = func(f *facts) { f.obstacle = "expired from Kafka" }

		draining       = func(f *facts) { f.gate.Draining = true }
		paused         = func(f *facts) { f.gate.Paused = true }
		replicaDied    = func(f *facts) { f.recorded.Quorum = 2 }
		replicaLags    = func(f *facts) { f.windows.Fetching = []string{"dwd_trace_segment"} }
		shardAdded     = func(f *facts) { f.own.BegunLayout = "weights 1:1" }
		windowHasMoved = func(f *facts) { f.windows.Passed = true }
	)
	throws := func(code int32, view string, times int) fact {
		return func(f *facts) {
			f.thrown, f.failures = &clickhouse.Exception{Code: code, Message: "while pushing to view obs_dw." + view}, times
			f.fed = []ledger.FedTable{{Name: "mine", OwnViews: []string{"mine_mv"}}, {Name: "dwd_trace_sql"}}
		}
	}
	refills := func(f *facts) { f.refills = true }
	rival := func(history ledger.History, rows ledger.Rows, age time.Duration) fact {
		return func(f *facts) {
			f.rivals = append(f.rivals, standing{ledger.Key{LoadedAt: now.Add(-age)}, history, rows})
		}
	}
	var (
		rivalWithdrew  = rival(ledger.History{}, ledger.Rows{}, 0)
		rivalAbandoned = rival(ledger.History{Begun: true, Abandoned: true}, ledger.Rows{}, 0)
		rivalDone      = rival(ledger.History{Done: true}, ledger.Rows{}, 0)
		rivalDied      = rival(ledger.History{Begun: true}, ledger.Rows{}, time.Hour)
		rivalHasRows   = rival(ledger.History{Begun: true}, ledger.Rows{Count: 1}, time.Hour)
		rivalInserting = rival(ledger.History{Begun: true}, ledger.Rows{Inserting: true}, 0)
		rivalIsOld     = rival(ledger.History{Begun: true}, ledger.Rows{}, 48*time.Hour)
	)

	for _, c := range []struct {
		name  string
		given []fact
		want  action
	}{
		{"a new batch", nil, insert},
		{"a replay", []fact{begun}, insert},
		{"another owner finished it", []fact{begun, done, paused, recordsGone}, finish},
		{"an operator gave it up", []fact{begun, abandoned}, yield},
		{"the servers are not those that the attempt recorded", []fact{replicaDied}, reopen},

		{"a drain holds a new batch", []fact{draining}, hold},
		{"a drain lets a begun batch finish", []fact{begun, draining}, insert},
		{"a pause holds every batch", []fact{begun, paused}, hold},

		{"a rival that inserted nothing does not count", []fact{rivalWithdrew, rivalAbandoned}, insert},
		{"a new batch yields to a finished rival", []fact{rivalDone}, yield},
		{"a new batch yields to an unfinished rival", []fact{rivalDied}, yield},
		{"its loader died before it could yield", []fact{begun, rivalDone}, abandon},
		{"both died, and ours has rows", []fact{begun, hasRows, rivalDied}, insert},
		{"both died, and the rival has rows", []fact{begun, rivalDied, rivalHasRows}, abandon},
		{"both died without rows: the first to be replayed goes on", []fact{begun, rivalDied}, insert},
		{"the rival's rows may still come", []fact{begun, rivalInserting}, wait},
		{"the rival's rows may have come and expired", []fact{begun, rivalIsOld}, stop},

		{"the records of a mere intent are gone", []fact{recordsGone}, yield},
		{"the records are gone because a rival loaded them", []fact{begun, recordsGone, rivalDone}, abandon},
		{"the records of a begun batch are gone", []fact{begun, recordsGone}, stop},
		{"the replica has tokens without their rows", []fact{begun, replicaLags}, wait},
		{"the rows would go to other shards", []fact{begun, shardAdded}, stop},
		{"a table may have forgotten the token: send what has not landed", []fact{begun, hasRows, windowHasMoved}, insert},

		{"a DBA's view throws", []fact{begun, throws(6, "mine_mv", 1)}, skip},
		{"a built-in view throws", []fact{begun, throws(6, "dwd_trace_sql_mv", 9)}, insert},
		{"memory ran out in a DBA's view", []fact{begun, throws(241, "mine_mv", 1)}, insert},
		{"it keeps running out there", []fact{begun, throws(241, "mine_mv", 5)}, skip},
		{"it keeps running out before it lands", []fact{begun, manyRecords, throws(241, "ods_log_mv", 3)}, split},
		{"a record may keep it from landing", []fact{begun, manyRecords, throws(469, "ods_log_mv", 3)}, split},
		{"it may have killed the server, and may still land", []fact{begun, manyRecords, inserting, throws(0, "", 3)}, wait},
		{"it has failed only once", []fact{begun, manyRecords, throws(241, "ods_log_mv", 1)}, insert},
		{"so did the batch that it was split from", []fact{begun, manyRecords, func(f *facts) { f.followsSplit = true }, throws(241, "ods_log_mv", 1)}, split},
		{"smaller batches would count twice in the tables that have it", []fact{begun, manyRecords, hasRows, throws(241, "dwd_log_mv", 3)}, insert},
		{"smaller batches would only make more parts", []fact{begun, manyRecords, throws(252, "ods_log_mv", 3)}, insert},
		{"one record cannot be split", []fact{begun, throws(241, "ods_log_mv", 3)}, insert},
		{"a finished batch lacks records: send those", []fact{done, refills, windowHasMoved}, insert},
		{"but not under a hold", []fact{done, begun, refills, draining}, hold},

		{"ClickHouse was upgraded: send what has not landed", []fact{begun, tokensLost, hasRows, windowHasMoved}, insert},
		{"upgraded, and rows may still land", []fact{begun, tokensLost, inserting}, wait},
		{"upgraded, and nothing landed", []fact{begun, tokensLost}, insert},
		{"upgraded, and what landed has expired", []fact{begun, tokensLost, hasRows, rowsExpired}, stop},
	} {
		f := facts{now: now}
		for _, given := range c.given {
			given(&f)
		}
		if got := decide(f); got.action != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.name, got.action, got.reason, c.want)
		}
	}
}
