DROP TABLE IF EXISTS acknowledged_rejections
