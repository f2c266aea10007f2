CREATE VIEW trace_ui_link AS
SELECT concat(
    trimRight({url:String}, '/'),
    '/?database=', encodeURLComponent('{database}'),
    '&query=', encodeURLComponent('SELECT page FROM trace_ui_page FORMAT RawBLOB'),
    '&http_response_headers=', encodeURLComponent($h${'Content-Type':'text/html'}$h$)
) AS link
COMMENT 'trace_ui_link(url): the address that sets up and opens ClickStack, given the HTTP address of the server'
