-- The time that a log record or a report gives, or else that of its Kafka record, or else the load time.
CREATE FUNCTION skyhouse_record_time AS (epoch_ms, kafka_time, loaded_at) ->
    multiIf(epoch_ms > 0, skyhouse_time(epoch_ms), toUnixTimestamp64Milli(kafka_time) > 0, kafka_time, loaded_at)
