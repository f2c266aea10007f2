DROP TABLE IF EXISTS setting_objectives
