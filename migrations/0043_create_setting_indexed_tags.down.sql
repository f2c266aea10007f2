DROP TABLE IF EXISTS setting_indexed_tags
