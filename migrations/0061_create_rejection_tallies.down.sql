DROP TABLE IF EXISTS rejection_tallies
