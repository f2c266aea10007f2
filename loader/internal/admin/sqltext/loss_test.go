package sqltext

import "testing"

func TestLoss(t *testing.T) {
	orders := Of("CREATE TABLE db.orders (`at` DateTime64(3), `n` Int32 COMMENT 'TTL', `name` LowCardinality(String), `e` Enum8('a' = 1)) ENGINE = MergeTree " +
		"ORDER BY (at, name) TTL toDateTime(at, 'UTC') + toIntervalDay(7) SETTINGS a = 1")
	table := func(name string) Statement { return map[string]Statement{"orders": orders}[name] }
	const alter = "ALTER TABLE orders "
	for loses, statements := range map[bool][]string{
		false: {
			"", "CREATE TABLE IF NOT EXISTS orders (n Int8) ENGINE = Memory", "CREATE OR REPLACE VIEW report AS SELECT 1", "INSERT INTO orders SELECT 1",
			"RENAME TABLE orders TO old", "OPTIMIZE TABLE orders FINAL",
			alter + "ADD COLUMN note String DEFAULT 'DELETE, DROP COLUMN'",
			alter + "(ADD COLUMN a Int8), (COMMENT COLUMN n 'x') SETTINGS alter_sync = 2, mutations_sync = 2",
			alter + "MODIFY SETTING a = 1, b = 2, DROP INDEX i",
			alter + "MODIFY TTL toDateTime(at, 'UTC') + INTERVAL 30 DAY",
			alter + "modify ttl toDateTime(at) + interval 1 week delete",
			alter + "MODIFY TTL at + INTERVAL 1 DAY TO VOLUME 'cold', at + toIntervalMonth(1)",
			alter + "REMOVE TTL", alter + "ADD COLUMN m Int8, MODIFY ORDER BY (at, name, m)",
			alter + "MODIFY COLUMN n Int64", alter + "MODIFY COLUMN IF EXISTS n Nullable(Int32)", alter + "MODIFY COLUMN name String CODEC(ZSTD)",
			alter + "MODIFY COLUMN n DEFAULT 1", alter + "MODIFY COLUMN e Enum8('a' = 1, 'b' = 2)", alter + "MOVE PARTITION 1 TO DISK 'cold'",
		},
		true: {
			"DROP TABLE orders", "TRUNCATE orders", "DELETE FROM orders WHERE 1", "UPDATE orders SET n = 1 WHERE 1", "DETACH TABLE orders PERMANENTLY",
			"CREATE OR REPLACE VIEW orders AS SELECT 1", "REPLACE TABLE orders (n Int8) ENGINE = Memory", "OPTIMIZE TABLE orders DEDUPLICATE BY at",
			"SYSTEM DROP REPLICA 'a'", "FROBNICATE orders", "CREATE TABLE x (n Int8) ENGINE = Memory PARALLEL WITH DROP TABLE orders",
			alter + "DELETE WHERE n > 0 OR 'ttl' = ''", alter + "UPDATE name = '' WHERE 1",
			alter + "MODIFY TTL toDateTime(at, 'UTC') + INTERVAL 1 MINUTE",
			alter + "MODIFY TTL toDateTime(at, 'UTC') - INTERVAL 1 YEAR + INTERVAL 30 DAY",
			alter + "MODIFY TTL at + INTERVAL 30 DAY, at + INTERVAL 1 DAY WHERE n = 0",
			alter + "MODIFY TTL at + INTERVAL 30 DAY, DELETE WHERE n + 1",
			alter + "MODIFY TTL at + INTERVAL 1 DAY WHERE name != 'TO VOLUME'",
			"ALTER TABLE other.orders MODIFY TTL at + INTERVAL 30 DAY", "ALTER TABLE unknown MODIFY TTL at + INTERVAL 30 DAY",
			alter + "MODIFY SETTING a = 1, DROP COLUMN n", alter + "(ADD COLUMN a Int8), (CLEAR COLUMN n)", alter + "MATERIALIZE COLUMN n",
			alter + "MODIFY COLUMN n Int8", alter + "MODIFY COLUMN n UInt64", alter + "MODIFY COLUMN n TTL at + INTERVAL 1 DAY", alter + "MODIFY COLUMN n Int32 ALIAS 1",
			alter + "MODIFY ORDER BY at", alter + "DETACH PARTITION 1", alter + "MOVE PARTITION 1 TO TABLE other", alter + "APPLY DELETED MASK",
		},
	} {
		for _, statement := range statements {
			if loss := Of(statement).Loss(table); (loss != "") != loses {
				t.Errorf("%s: got %q", statement, loss)
			}
		}
	}
}
