cli_sources = files(
  'call.c',
  'command.c',
  'config.c',
  'demo.c',
  'install.c',
  'coverage.c',
  'main.c',
  'mcp.c',
  'print.c',
  'server.c',
  'source.c',
  'status.c',
  'target.c',
)

trestle = executable('trestle', cli_sources, dependencies: core, install: true)
