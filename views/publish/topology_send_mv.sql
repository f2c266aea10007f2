CREATE MATERIALIZED VIEW topology_send_mv TO topology_kafka_writer
DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT
    message
    /* since 26.5: , ['table'] AS `_headers.name`, ['dwd_trace_topology'] AS `_headers.value` */
FROM topology_outbox AS outbox
COMMENT 'Hands edges to Kafka'
