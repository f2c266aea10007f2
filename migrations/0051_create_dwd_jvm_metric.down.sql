DROP TABLE IF EXISTS dwd_jvm_metric
