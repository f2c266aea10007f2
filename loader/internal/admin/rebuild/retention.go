package rebuild

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"skyhouse/loader/internal/admin/sqltext"
)

// reads reports whether the rebuild needs a column.
func (r *recipe) reads(column string) bool {
	return slices.ContainsFunc(r.views(), func(view *table) bool { return sqltext.Of(view.Query).HasName(column) })
}

// expiresWith reports whether the target's own TTL takes a row when that of t takes the row's source.
// A rollup never does: it would show, and publish, the counts of a minute that is half gone.
func (r *recipe) expiresWith(t *table) bool {
	source, target := sqltext.Of(t.Definition), sqltext.Of(r.target.Definition)
	return r.target.KeepsRows() && source.Clause("TTL") == target.Clause("TTL") && slices.Equal(source.Expiries(r.reads), target.Expiries(r.reads))
}

// horizon returns the time before which a TTL may have taken rows from a table, or columns that the rebuild reads. It is zero for none.
func (s *shard) horizon(ctx context.Context, t *table) (time.Time, error) {
	var second uint32
	var columns map[string]uint32
	err := s.node.Conn.QueryRow(pinned(ctx), "SELECT toUInt32(expired_before), CAST(columns_expired_before, 'Map(String, UInt32)') FROM table_retention WHERE table = ?",
		t.Name).Scan(&second, &columns)
	if err != nil {
		return time.Time{}, fmt.Errorf("read the TTL of %s from table_retention, which `skyhouse migrate up` installs: %w", t.Name, err)
	}
	for column, expired := range columns {
		if s.reads(column) {
			second = max(second, expired)
		}
	}
	if second == 0 {
		return time.Time{}, nil
	}
	return time.Unix(int64(second), 0), nil
}

// firstFullDay returns the oldest day of which the sources have all that the target must keep,
// and the source that limits it. A table that is its own source has no such limit. Of some minutes, only those need to be whole.
func (s *shard) firstFullDay(ctx context.Context, only minutes) (day time.Time, limiter *table, err error) {
	for _, f := range s.feeds {
		if f.keeper == s.target {
			continue
		}
		horizon, err := s.horizon(ctx, f.keeper)
		if err != nil {
			return day, nil, err
		}
		if horizon.IsZero() {
			continue
		}
		if s.time.isDate() { // East of Greenwich, a date begins before the day in UTC.
			var offset int32
			if err := s.node.Conn.QueryRow(ctx, "SELECT greatest(timezoneOffset(now()), toInt32(0))").Scan(&offset); err != nil {
				return day, nil, err
			}
			horizon = horizon.Add(time.Duration(offset) * time.Second)
		}
		full := dayOf(horizon)
		if !s.expiresWith(f.keeper) && !only.areAfter(horizon) {
			full = full.Add(oneDay)
		}
		if full.After(day) {
			day, limiter = full, f.keeper
		}
	}
	return day, limiter, nil
}

// areAfter reports whether there are minutes, and all begin after a time.
func (m minutes) areAfter(t time.Time) bool {
	return !slices.ContainsFunc(strings.Split(string(m), ", "), func(start string) bool {
		second, err := strconv.ParseInt(start, 10, 64)
		return err != nil || second <= t.Unix()
	})
}

// oldest returns the earliest time for which the target has rows or can get some, if that is before limit.
func (s *shard) oldest(ctx context.Context, limit time.Time) (time.Time, error) {
	tables := []*table{s.target}
	for _, f := range s.feeds {
		tables = append(tables, f.keeper)
	}
	for _, t := range slices.Compact(tables) {
		// A day that a table has lost whole may still be in a landing table.
		horizon, err := s.horizon(ctx, t)
		if err != nil {
			return limit, err
		}
		if !horizon.IsZero() {
			limit = earlier(limit, horizon)
		}
		first, hasRows, err := s.firstRow(ctx, t)
		if err != nil {
			return limit, err
		}
		if hasRows {
			limit = earlier(limit, first)
		}
	}
	return limit, nil
}

func (s *shard) firstRow(ctx context.Context, t *table) (first time.Time, hasRows bool, err error) {
	if c, hasTime := t.timeColumn(); hasTime {
		err = s.node.Conn.QueryRow(pinned(ctx), fmt.Sprintf("SELECT toBool(count() > 0), toDateTime(min(%s), 'UTC') FROM %s", c.id(), t.ID())).Scan(&hasRows, &first)
	}
	return first, hasRows, err
}
