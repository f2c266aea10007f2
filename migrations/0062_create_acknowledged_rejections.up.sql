CREATE TABLE IF NOT EXISTS acknowledged_rejections
(
    kafka_topic String
        COMMENT 'From the view mass_rejections',
    reason      String
        COMMENT 'Likewise',
    through     DateTime64(3) DEFAULT now64(3)
        COMMENT 'It covers what is rejected up to this time, which may lie ahead',
    note        String
        COMMENT 'Why the loss is accepted'
)
ENGINE = MergeTree
ORDER BY (kafka_topic, reason)
COMMENT 'Rejections that someone has seen, and for which skyhouse check no longer fails and no alert fires'
