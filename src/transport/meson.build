sources += files(
  'client-table.c',
  'endpoint.c',
  'http-request.c',
  'http-server.c',
  'lines.c',
  'loopback.c',
  'stdio.c',
)
