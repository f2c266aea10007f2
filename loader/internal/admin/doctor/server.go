package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/common/database"
)

// mostSkew is how far clocks may differ. The publishers allow for this much between nodes.
const mostSkew = 3 * time.Second

// tryServers reports whether all nodes are up, and of a kind that Skyhouse runs on.
func (e *exam) tryServers(ctx context.Context) bool {
	usable := true
	for _, node := range e.nodes.All {
		err := node.Down
		if err == nil {
			err = cmp.Or(node.CheckRelease(), node.CheckHosting(ctx))
		}
		if err != nil {
			usable = false
			e.say(Unsafe, e.on(node, "server"), err.Error(), "")
		} else {
			e.say(Good, e.on(node, "server"), "ClickHouse "+node.Version, "")
		}
	}
	return usable
}

// tryWindows reads the settings of the real tables, which a trial on copies cannot vouch for.
func (e *exam) tryWindows(ctx context.Context, node *nodes.Node) {
	var tables uint64
	var fixes string
	err := node.Server.QueryRow(ctx, `
		SELECT count(), arrayStringConcat(groupArrayIf(concat('ALTER TABLE ', database, '.', table, ' MODIFY SETTING ', setting, ' = 20000'), batches = 0), '; ')
		FROM `+database.Identifier(node.Database)+`.deduplication_windows`).Scan(&tables, &fixes)
	switch subject := e.on(node, "deduplication windows"); {
	case isMissing(err): // Before migrate up.
	case err != nil:
		e.say(Unsafe, subject, err.Error(), "")
	case fixes != "":
		e.say(Unsafe, subject, "a table remembers no batch, so a replay would count twice in it", fixes)
	default:
		e.say(Good, subject, fmt.Sprintf("all %d tables that loading fills have one", tables), "")
	}
}

func isMissing(err error) bool {
	return database.Code(err) == database.UnknownTable || database.Code(err) == database.UnknownDatabase
}

// tryClocks compares the nodes with each other, and with this machine. Loaders follow the server's clock, so the latter is a warning.
func (e *exam) tryClocks(ctx context.Context) {
	const fix = "run an NTP client, such as chrony, on every machine"
	var offsets []time.Duration
	for _, node := range e.nodes.All {
		var now time.Time
		asked := time.Now()
		if err := node.Server.QueryRow(ctx, "SELECT now64(3)").Scan(&now); err != nil {
			e.say(Unsafe, "clocks", err.Error(), "")
			return
		}
		offsets = append(offsets, now.Sub(asked.Add(time.Since(asked)/2)).Round(time.Millisecond))
	}
	least, most := slices.Min(offsets), slices.Max(offsets)
	switch fromHere := max(least.Abs(), most.Abs()); {
	case most-least > mostSkew:
		e.say(Unsafe, "clocks", fmt.Sprintf("the nodes differ by %s, so they disagree on the deadline of an insert", most-least), fix)
	case fromHere > mostSkew:
		e.say(Warning, "clocks", fmt.Sprintf("ClickHouse and this machine differ by %s. If agents differ too, their records may be rejected", fromHere), fix)
	default:
		e.say(Good, "clocks", fmt.Sprintf("within %s of this machine", fromHere), "")
	}
}
