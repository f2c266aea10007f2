-- Stores nothing. ClickHouse plans no view for a table that gets no rows, so counting by tags costs little until a tag is listed.
CREATE TABLE tagged_segments
(
    time         DateTime,
    service      LowCardinality(String),
    app_code     LowCardinality(String),
    environment  LowCardinality(String),
    data_center  LowCardinality(String),
    service_name LowCardinality(String),
    is_error     Int8,
    latency      Int32,
    segment_kind Enum8('entry' = 1, 'async' = 2, 'background' = 3),
    loaded_at    DateTime64(3),
    key          String,
    max_values   UInt32,
    tag_value    String
)
ENGINE = Null
COMMENT 'Internal. Each segment once for each listed tag that it has. It passes rows on to its views and keeps none'
