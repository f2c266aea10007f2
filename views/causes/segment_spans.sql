-- It parses the spans, so filter it on trace_id or segment_start. Filters on the columns of the segment apply before the parse.
CREATE VIEW segment_spans
(
    trace_id          String                                   COMMENT 'Its trace',
    segment_id        String                                   COMMENT 'Its segment',
    segment_start     DateTime64(3)                            COMMENT 'Start of the segment',
    service           LowCardinality(String)                   COMMENT 'Whole name of the service',
    instance          LowCardinality(String)                   COMMENT 'Its instance',
    endpoint          LowCardinality(String)                   COMMENT 'The endpoint_group of the segment',
    is_excluded       Bool                                     COMMENT 'A rule keeps the segment out of the rollups',
    segment_failed    Bool                                     COMMENT 'Some span of the segment failed',
    segment_has_stack Bool                                     COMMENT 'Some span of the segment logged a stack',
    segment_exits     UInt64                                   COMMENT 'Exit spans in the segment',
    span_id           String                                   COMMENT 'The segment id, - and the number of the span',
    parent_id         String                                   COMMENT 'The span_id of its parent in this trace, or empty',
    operation         String                                   COMMENT 'Operation name',
    kind              String                                   COMMENT 'Server, Client, Consumer, Producer or Internal',
    layer             String                                   COMMENT 'Span layer',
    peer              String                                   COMMENT 'Address that it called',
    component_id      Int32                                    COMMENT 'Its library, as in setting_components',
    start_ms          Int64                                    COMMENT 'Start in epoch ms, or that of the segment if its clock is broken',
    duration          Int32                                    COMMENT 'In ms',
    has_error         Bool                                     COMMENT 'It failed',
    tags              Array(Tuple(key String, value String))   COMMENT 'Its tags',
    logs              Array(Tuple(time Int64, data Array(Tuple(key String, value String)))) COMMENT 'Its logs',
    refs              Array(Tuple(trace_id String, span_id String)) COMMENT 'The spans that its refs name'
) AS
-- With the union below the parse, ClickHouse would not read in order, and a search for the newest spans would parse its whole range.
SELECT * EXCEPT (is_segment_root, is_size_limited, linked_trace_ids) FROM skyhouse_spans(skyhouse_held_in_detail())
UNION ALL
SELECT * EXCEPT (is_segment_root, is_size_limited, linked_trace_ids) FROM skyhouse_spans(skyhouse_held_as_kept())
COMMENT 'One row per stored span'
