DROP TABLE IF EXISTS ods_jvm_metric
