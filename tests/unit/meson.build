# `./dev test` runs every tests/unit/test-*.c; `meson test` runs those listed here.
unit_tests = [
]

foreach name : unit_tests
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: core, build_by_default: false),
    env: {'HOME': meson.current_build_dir() / 'home', 'G_TEST_SRCDIR': meson.current_source_dir()},
    timeout: 120,
  )
endforeach
