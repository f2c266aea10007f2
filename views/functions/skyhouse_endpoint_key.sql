-- How known_endpoints names an endpoint, given the hash of its service.
CREATE FUNCTION skyhouse_endpoint_key AS (service_key, endpoint_group) ->
    cityHash64(service_key, CAST(endpoint_group AS String))
