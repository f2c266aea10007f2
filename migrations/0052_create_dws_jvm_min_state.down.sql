DROP TABLE IF EXISTS dws_jvm_min_state
