sources += files(
  'consent.c',
  'environment.c',
  'gate.c',
  'issuer.c',
  'jwt.c',
  'key-set.c',
  'rate.c',
  'service.c',
)
resources += gnome.compile_resources(
  'web-resources',
  'web.gresource.xml',
  source_dir: meson.project_source_root() / 'data/pages',
  c_name: 'tr_web',
)
