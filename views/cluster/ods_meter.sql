CREATE TABLE ods_meter
ENGINE = Distributed('{cluster}', '{local}', 'ods_meter', intHash64(kafka_offset))
