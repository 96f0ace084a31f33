sources += files('certificates.c', 'child.c', 'files.c', 'process.c', 'socket.c', 'win32.c')
deps += [cc.find_library('crypt32'), cc.find_library('ws2_32')]

resources += import('windows').compile_resources(
  configure_file(
    input: 'trestle.rc.in',
    output: 'trestle.rc',
    configuration: {
      'VERSION': meson.project_version(),
      'NUMBERS': meson.project_version().replace('.', ','),
    },
  ),
  include_directories: include_directories('.'),
  depend_files: 'trestle.manifest',
  depends: windows_icon,
)
