package repair

import (
	"context"
	"slices"
	"time"

	"skyhouse/loader/internal/admin/health"
)

// A suspect is a batch that the tables can be wrong about although nobody removed a row.
type suspect struct {
	LoadedAt time.Time `ch:"loaded_at"`
	EndedAt  time.Time `ch:"ended_at"`
	Missed   []string  `ch:"missed"`
	// Its records by the ledger, in the landing table, and in the detail or among the rejected.
	Delivered uint64 `ch:"delivered"`
	Landed    uint64 `ch:"landed"`
	Stored    uint64 `ch:"stored"`
	// Minutes are those in which its stored records begin.
	Minutes []uint32 `ch:"minutes"`
}

// evidence tells losses from deletions, which look the same to a check.
type evidence struct {
	suspects  []suspect
	deletedAt map[string]time.Time // When someone last deleted from each table.
	summaries []string             // They stand among the detail tables, but hold no records.
}

// suspectsQuery finds batches that were interrupted, that missed a table, or that ended when a part was written which a power loss broke.
const suspectsQuery = `
	WITH suspects AS (
		SELECT loaded_at, max(records) AS records_sent, max(recorded_at) AS last_heard, groupUniqArrayArray(missed_tables) AS tables
		FROM loader_attempts
		WHERE recorded_at > now() - INTERVAL 3 DAY
		GROUP BY loaded_at, batch_id
		HAVING notEmpty(tables)
			OR last_heard > now() - INTERVAL 1 DAY AND loaded_at GLOBAL IN (SELECT loaded_at FROM interrupted_batches)
			OR arrayExists(written -> abs(toInt64(toDateTime(last_heard)) - written) <= 120, CAST(?, 'Array(UInt32)'))
	)
	SELECT
		loaded_at, max(last_heard) AS ended_at, groupUniqArrayArray(tables) AS missed,
		sum(records_sent) AS delivered, sum(in_landing) AS landed, sum(in_detail) AS stored, groupUniqArrayArray(starts) AS minutes
	FROM
	(
		SELECT loaded_at, last_heard, tables, records_sent, toUInt64(0) AS in_landing, toUInt64(0) AS in_detail, emptyArrayUInt32() AS starts FROM suspects
		UNION ALL
		SELECT loaded_at, toDateTime64(0, 6), [], 0, count(), 0, [] FROM landed_records WHERE loaded_at GLOBAL IN (SELECT loaded_at FROM suspects) GROUP BY loaded_at
		UNION ALL
		SELECT loaded_at, toDateTime64(0, 6), [], 0, 0, count(), groupUniqArrayIf(toUInt32(toStartOfMinute(time)), table != 'ods_rejected')
		FROM stored_records WHERE loaded_at GLOBAL IN (SELECT loaded_at FROM suspects) GROUP BY loaded_at
	)
	GROUP BY loaded_at`

func (r *Run) gather(ctx context.Context) (*evidence, error) {
	e, brokenAt := &evidence{deletedAt: map[string]time.Time{}}, []uint32{}
	for _, node := range r.Nodes.Up() {
		var broken []uint32
		var deleted map[string]uint32
		// The deletions of removeSetAside are our own.
		err := node.Conn.QueryRow(ctx, `
			SELECT
				(SELECT groupUniqArray(toUInt32(modification_time)) FROM system.detached_parts WHERE database = currentDatabase() AND startsWith(reason, 'broken')),
				maxMap(map(table, toUInt32(create_time)))
			FROM system.mutations
			WHERE database = currentDatabase() AND match(command, 'DELETE |_row_exists') AND position(command, '(batch_id, kafka_topic, kafka_partition, kafka_offset)') = 0`,
		).Scan(&broken, &deleted)
		if err != nil {
			return nil, err
		}
		brokenAt = append(brokenAt, broken...)
		for table, second := range deleted {
			// The server notes only the second.
			if at := time.Unix(int64(second)+1, 0); at.After(e.deletedAt[table]) {
				e.deletedAt[table] = at
			}
		}
	}
	front := r.Nodes.Up()[0].FrontConn
	if err := front.QueryRow(ctx, "SELECT groupUniqArray(table) FROM fed_tables WHERE is_summary").Scan(&e.summaries); err != nil {
		return nil, err
	}
	return e, front.Select(ctx, &e.suspects, suspectsQuery, brokenAt)
}

// about returns the suspects that a table may have lost rows of. A later deletion explains what it lacks just as well.
func (e *evidence) about(table string, place int) []suspect {
	return slices.DeleteFunc(slices.Clone(e.suspects), func(s suspect) bool {
		neverStored := s.Stored == 0 && slices.Contains(s.Missed, table)
		switch {
		case s.EndedAt.Before(e.deletedAt[table]) && !neverStored:
			return true
		case place == landingTables:
			return s.Landed == s.Delivered
		case place == detailTables && !slices.Contains(e.summaries, table):
			return s.Stored == s.Delivered
		}
		return false
	})
}

// restorable returns the load times of the only batches whose missing records a rebuild of the table may put back. Without evidence, it may all.
func (e *evidence) restorable(table string, place int) []int64 {
	if e == nil {
		return nil
	}
	times := []int64{}
	if place <= detailTables {
		for _, s := range e.about(table, place) {
			times = append(times, s.LoadedAt.UnixMilli())
		}
	}
	return times
}

// explained cuts the findings down to what the suspects can have caused.
func (e *evidence) explained(findings []health.Finding, order map[string]int) (kept []health.Finding) {
	if e == nil {
		return findings
	}
	for _, f := range findings {
		suspects := e.about(f.Table, order[f.Table])
		switch {
		case f.IsOwed:
		case len(suspects) == 0:
			continue
		case order[f.Table] <= detailTables && !slices.Contains(e.summaries, f.Table): // Their missing rows tell no minute. See restorable.
		case len(f.Minutes) == 0:
			if !reaches(suspects, func(start uint32) bool { return dayOf(start) == f.Day || dayOf(start+spanReach) == f.Day }) {
				continue
			}
		default:
			f.Minutes = slices.DeleteFunc(slices.Clone(f.Minutes), func(minute uint32) bool {
				return !reaches(suspects, func(start uint32) bool { return start <= minute && minute <= start+spanReach })
			})
			if len(f.Minutes) == 0 {
				continue
			}
		}
		kept = append(kept, f)
	}
	return kept
}

// spanReach is how many seconds after its record a span or a sample is expected to start.
const spanReach = 3600

func reaches(suspects []suspect, matches func(start uint32) bool) bool {
	return slices.ContainsFunc(suspects, func(s suspect) bool { return slices.ContainsFunc(s.Minutes, matches) })
}

func dayOf(second uint32) string { return time.Unix(int64(second), 0).UTC().Format(time.DateOnly) }
