-- The most endpoint names that a service may add to a rollup in one day. Further ones count as {other}.
CREATE FUNCTION skyhouse_max_endpoints AS () ->
    5000
