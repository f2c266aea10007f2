DROP TABLE IF EXISTS acknowledged_gaps
