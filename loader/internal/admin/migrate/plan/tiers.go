package migrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

// tieredTables are the rollups that are kept for longer than hotDays.
var tieredTables = []string{"dws_trace_app_min_state", "dws_trace_sql_min_state"}

const hotDays = 7

func movesParts(statement sqltext.Statement) bool {
	return statement.Has("TO VOLUME", "TO DISK") || statement.Alters("TO VOLUME", "TO DISK")
}

// storage is a storage policy of a node, its volumes in order.
type storage struct{ volumes, disks []string }

func (t *target) readStorage(ctx context.Context, policy string) (s storage, err error) {
	err = t.node.Server.QueryRow(ctx, `
		SELECT arraySort((_, priority) -> priority, groupArray(volume_name), groupArray(volume_priority)), groupArrayArray(disks)
		FROM system.storage_policies WHERE policy_name = ?`, policy).Scan(&s.volumes, &s.disks)
	return s, err
}

// compareTiers plans the move of the tiered tables to StoragePolicy. It needs no hold.
func (t *target) compareTiers(ctx context.Context) error {
	if t.StoragePolicy == "" || len(t.refusals) > 0 {
		return nil
	}
	wanted, err := t.readStorage(ctx, t.StoragePolicy)
	if err != nil {
		return err
	}
	if len(wanted.volumes) < 2 {
		t.refuse("%s has no storage policy named %s with two or more volumes: see system.storage_policies", t.node.Address, t.StoragePolicy)
		return nil
	}
	for _, name := range tieredTables {
		table := t.tablesAfter()[name]
		if table.IsEmpty() {
			continue
		}
		policy, err := t.policySteps(ctx, name, wanted)
		if err != nil {
			return err
		}
		var ttl []step
		if !movesParts(table) { // A DBA's own timing stays.
			rules := fmt.Sprintf("toDateTime(time, 'UTC') + INTERVAL %d DAY TO VOLUME %s", hotDays, database.Literal(wanted.volumes[len(wanted.volumes)-1]))
			if kept := table.Clause("TTL"); kept != "" {
				rules += ", " + kept
			}
			ttl = []step{t.alter(name, "MODIFY TTL "+rules)}
		}
		if len(policy)+len(ttl) == 0 {
			continue
		}
		r, touched := t.stored[name]
		if !touched {
			r = t.records[name]
			r.State, r.OwnChanges = applying, t.drift(name)
		}
		t.toPolicy = slices.Concat(t.toPolicy, []step{t.step("", writeRecords([]record{r}))}, policy)
		t.toVolume = slices.Concat(t.toVolume, ttl, []step{t.step("", settleRecords([]string{name}, false))})
	}
	return nil
}

// policySteps move a table that exists to the policy. A new one is created on it.
func (t *target) policySteps(ctx context.Context, name string, wanted storage) ([]step, error) {
	live := t.tables[name]
	policy := cmp.Or(sqltext.Unquote(live.Setting("storage_policy")), "default")
	setPolicy := "MODIFY SETTING storage_policy = " + database.Literal(t.StoragePolicy)
	fromDisk := t.alter(name, "("+setPolicy+"), (RESET SETTING disk)")
	switch {
	case live.IsEmpty(), policy == t.StoragePolicy:
		return nil, nil
	case live.Setting("disk") != "":
		return []step{fromDisk}, nil
	}
	present, err := t.readStorage(ctx, policy)
	switch {
	case err != nil:
		return nil, err
	case !isSubset(present.disks, wanted.disks):
		t.refuse("%s is stored on disk %s of %s, which storage policy %s lacks: add it to the first volume", name, strings.Join(present.disks, ", "), t.node.Address, t.StoragePolicy)
	case len(present.disks) == 1:
		// ClickHouse wants the new policy to have volumes of the same names as the old, unless it comes from a bare disk.
		return []step{t.alter(name, "(MODIFY SETTING disk = "+database.Literal(present.disks[0])+"), (RESET SETTING storage_policy)"), fromDisk}, nil
	}
	return []step{t.alter(name, setPolicy)}, nil
}

func (t *target) alter(table, change string) step {
	return t.step("", "ALTER TABLE "+database.Identifier(table)+" "+change)
}

// onPolicy creates a tiered table on the policy at once, which then need not hold the server's default disk.
func (t *target) onPolicy(statement sqltext.Statement) sqltext.Statement {
	if t.StoragePolicy == "" || !slices.Contains(tieredTables, statement.Header().Name) {
		return statement
	}
	return statement.WithSetting("storage_policy", database.Literal(t.StoragePolicy))
}

// tierSteps give every replica the policy before any gets the TTL, which replicates and names a volume of it.
func (s *survey) tierSteps() []step {
	var toPolicy, toVolume []step
	for _, t := range s.locals {
		toPolicy, toVolume = append(toPolicy, t.toPolicy...), append(toVolume, t.toVolume...)
	}
	return append(toPolicy, toVolume...)
}
