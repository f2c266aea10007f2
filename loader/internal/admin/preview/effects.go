package preview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"

	"skyhouse/loader/internal/admin/catalog"
	"skyhouse/loader/internal/common/database"
)

// compare says for each table how the sample's rows differ between the two copies.
func (r *rehearsal) compare(ctx context.Context) error {
	ctx = clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"final": 1}))
	before, _ := r.before.planned.shown(r.before.copied.Definitions(), nil)
	after, _ := r.after.planned.shown(r.after.copied.Definitions(), nil)
	var lines []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, after)))) {
		old, now := r.before.copied.Find(name), r.after.copied.Find(name)
		if name == r.after.Landing || now.Engine == "Null" {
			continue
		}
		if !slices.Contains(after, name) {
			lines = append(lines, name+": gets no rows any more")
			continue
		}
		differences, err := r.differences(ctx, old, now)
		if err != nil {
			return err
		}
		if len(differences) > 0 {
			lines = append(lines, name+": "+strings.Join(differences, "; "))
		}
	}
	head := fmt.Sprintf("On the newest %d records of %s:", r.records, r.after.Landing)
	r.effects = append(r.effects, head+cmp.Or(strings.Join(append([]string{""}, lines...), "\n  "), " no result changes"))
	return nil
}

// differences takes the zero Table for old if the table is new.
func (r *rehearsal) differences(ctx context.Context, old, now catalog.Table) (found []string, err error) {
	was, err := r.measure(ctx, old)
	if err != nil {
		return nil, err
	}
	is, err := r.measure(ctx, now)
	if err != nil || old.Name == "" {
		return []string{fmt.Sprintf("new, with %d rows", is.rows)}, err
	}
	if is.rows != was.rows {
		found = append(found, fmt.Sprintf("%d rows in place of %d", is.rows, was.rows))
	}
	var changed, shared []string
	for _, c := range readable(now) {
		before, existed := was.columns[c.Name]
		if !existed {
			found = append(found, fmt.Sprintf("new column %s is set in %d of %d rows", c.Name, is.columns[c.Name].set, is.rows))
			continue
		}
		if shared = append(shared, valueOf(c)); before.digest != is.columns[c.Name].digest {
			changed = append(changed, c.Name)
		}
	}
	for _, c := range readable(old) {
		if _, stays := is.columns[c.Name]; !stays {
			found = append(found, "column "+c.Name+" is gone")
		}
	}
	if len(changed) == 0 {
		return found, nil
	}
	var rows uint64
	row := "cityHash64(toString(tuple(" + strings.Join(shared, ", ") + ")))"
	err = r.after.copy.Conn.QueryRow(ctx, fmt.Sprintf("SELECT count() FROM %s WHERE %s NOT IN (SELECT %[2]s FROM %s)", nameOf(now), row, nameOf(old))).Scan(&rows)
	if rows > 0 {
		found = append(found, fmt.Sprintf("%d rows differ, in %s", rows, strings.Join(changed, ", ")))
	}
	return found, err
}

type measures struct {
	rows    uint64
	columns map[string]struct{ digest, set uint64 }
}

func (r *rehearsal) measure(ctx context.Context, table catalog.Table) (m measures, err error) {
	columns := readable(table)
	if len(columns) == 0 {
		return m, nil
	}
	var digests, counts []string
	for _, c := range columns {
		digests = append(digests, fmt.Sprintf("sum(cityHash64(toString(tuple(%s))))", valueOf(c)))
		counts = append(counts, fmt.Sprintf("countIf(toString(tuple(%s)) != toString(tuple(defaultValueOfArgumentType(%[1]s))))", valueOf(c)))
	}
	var digest, set []uint64
	err = r.after.copy.Conn.QueryRow(ctx, fmt.Sprintf("SELECT count(), [%s], [%s] FROM %s", strings.Join(digests, ", "), strings.Join(counts, ", "), nameOf(table))).Scan(&m.rows, &digest, &set)
	m.columns = map[string]struct{ digest, set uint64 }{}
	for i := range digest {
		m.columns[columns[i].Name] = struct{ digest, set uint64 }{digest[i], set[i]}
	}
	return m, err
}

func nameOf(table catalog.Table) string {
	return table.Database + "." + database.Identifier(table.Name)
}
