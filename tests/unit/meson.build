# libpg_query is the oracle for the SQL lexer. Tests that need it fail to link without it.
test_deps = [cc.find_library('pg_query', required: false)]

# Every test-*.c here is a test. `./dev` configures again when one is added or removed.
foreach file : run_command('sh', '-c', 'ls test-*.c', check: true).stdout().split()
  name = file.split('.')[0]
  test(
    name,
    executable(name, file, dependencies: [core, test_deps], build_by_default: false),
    env: {'HOME': meson.current_build_dir() / 'home', 'G_TEST_SRCDIR': meson.current_source_dir()},
    timeout: 300,
  )
endforeach

if host_machine.system() != 'windows'
  executable(
    'trestle-with-clock',
    '../support/clock-control.c',
    objects: trestle.extract_objects(cli_sources),
    dependencies: core,
    build_by_default: false,
  )
endif
