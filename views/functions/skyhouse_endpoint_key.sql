-- How known_endpoints names an endpoint of a service.
CREATE FUNCTION skyhouse_endpoint_key AS (service, endpoint_group) ->
    cityHash64(CAST(service AS String), CAST(endpoint_group AS String))
