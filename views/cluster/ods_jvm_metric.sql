CREATE TABLE ods_jvm_metric
ENGINE = Distributed('{cluster}', '{local}', 'ods_jvm_metric', intHash64(kafka_offset))
