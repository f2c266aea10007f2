-- The page keeps its state in the fragment. It decodes that as Latin-1, so the name of the database must be ASCII.
CREATE VIEW dashboard_link AS
WITH
    trimRight({url:String}, '/') AS _url,
    concat(
        '{"host":', toJSONString(concat(_url, '/')),
        ',"user":', toJSONString(currentUser()),
        ',"queries":[],"params":', toJSONString(map('database', currentDatabase(), 'seconds', '3600')),
        ',"search_query_":', toJSONString(concat('SELECT title, query FROM ', toJSONString(currentDatabase()), '.dashboards')),
        ',"customized_":false}'
    ) AS _state,
    -- Some builds of ClickHouse lack base64Encode. Spaces fill the last group of three bytes.
    arrayMap(
        bits -> substring('ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/', 1 + reinterpretAsUInt8(unbin(bits)), 1),
        extractAll(bin(rightPad(_state, intDiv(length(_state) + 2, 3) * 3)), '.{6}')
    ) AS _base64
SELECT concat(_url, '/dashboard#', arrayStringConcat(_base64)) AS link
COMMENT 'dashboard_link(url): the address of the charts of the current database, given the HTTP address of the server'
