-- The protocol's name for a span layer. The nginx agent has its own, and the loader writes a layer
-- that is newer than its protocol as a number.
CREATE FUNCTION skyhouse_layer_name AS (layer) ->
    transform(layer, ['DB', 'HTTP', 'CACHE', 'RPC_FRAMEWORK', 'NONE', '7'], ['Database', 'Http', 'Cache', 'RPCFramework', 'Unknown', 'GenAI'], layer)
