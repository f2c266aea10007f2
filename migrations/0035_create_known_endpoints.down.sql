DROP TABLE IF EXISTS known_endpoints
