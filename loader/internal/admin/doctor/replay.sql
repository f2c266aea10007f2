-- A small copy of the loading path: a landing table, a Null table behind it, and each kind of table that loading fills.
CREATE TABLE landing (n UInt32) ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n;

CREATE TABLE parsed (n UInt32) ENGINE = Null;

CREATE TABLE detail (n UInt32, rows UInt64 DEFAULT 1) ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n;

-- Each insert gives other rows, so only the token can tell that they are a replay, and no merge hides a copy.
CREATE TABLE latest (salt UInt64, rows UInt64) ENGINE = ReplacingMergeTree ORDER BY salt;

CREATE TABLE rollup (n UInt32, rows SimpleAggregateFunction(sum, UInt64)) ENGINE = AggregatingMergeTree ORDER BY n;

CREATE MATERIALIZED VIEW parsed_mv TO parsed DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT n FROM landing;

CREATE MATERIALIZED VIEW detail_mv TO detail DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT n FROM parsed;

CREATE MATERIALIZED VIEW latest_mv TO latest DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT rand64() AS salt, toUInt64(1) AS rows FROM parsed;

CREATE MATERIALIZED VIEW rollup_mv TO rollup DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT toUInt32(p.n % 10) AS n, count() AS rows FROM parsed AS p GROUP BY n
