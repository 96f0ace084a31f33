# Every fuzz-*.c here is a libFuzzer program. `./dev fuzz` builds and runs them.
foreach file : run_command('sh', '-c', 'ls fuzz-*.c', check: true).stdout().split()
  executable(
    file.split('.')[0],
    file,
    dependencies: core,
    c_args: '-Wno-missing-prototypes',
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
