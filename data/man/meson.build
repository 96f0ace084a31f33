install_man(
  configure_file(
    input: 'trestle.1.in',
    output: 'trestle.1',
    configuration: {'VERSION': meson.project_version()},
  ),
)
