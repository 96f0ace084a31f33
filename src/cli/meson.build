cli_sources = files(
  'call.c',
  'command.c',
  'demo.c',
  'main.c',
  'mcp.c',
  'print.c',
  'server.c',
  'source.c',
)

trestle = executable('trestle', cli_sources, dependencies: core, install: true)
