package e2e

import (
	"testing"

	"skyhouse/tests/harness"
)

func TestARunThatFailsIsAFindingAndOneThatIsStoppedIsNot(t *testing.T) {
	t.Parallel()
	db := harness.SharedClickHouse(t).Migrated(t)
	const run = "FROM system.view_refreshes WHERE database = currentDatabase() AND view = 'hour_roller'"
	replaceRoller := func(query string) {
		db.Exec(t, "DROP VIEW hour_roller SYNC")
		db.Exec(t, "CREATE MATERIALIZED VIEW hour_roller REFRESH EVERY 1 YEAR APPEND ENGINE = Memory AS "+query)
		db.Exec(t, "SYSTEM START VIEW hour_roller")
	}

	replaceRoller("SELECT sleepEachRow(0.1) AS n FROM system.numbers SETTINGS max_block_size = 1")
	db.WaitFor(t, 1, "SELECT read_rows > 0 "+run)
	db.Exec(t, "SYSTEM STOP VIEW hour_roller")
	db.WaitFor(t, 1, "SELECT exception != '' "+run)
	db.Want(t, 0, "SELECT count() FROM check_refresh_failing")

	replaceRoller("SELECT throwIf(number = 0, 'out_of_order') AS n FROM numbers(1)")
	db.WaitFor(t, "hour_roller", "SELECT table FROM check_refresh_failing WHERE finding LIKE 'its runs fail%out_of_order%'")
}
