sources += files(
  'body.c',
  'connect.c',
  'driver.c',
  'guard.c',
  'references.c',
  'rules.c',
  'session.c',
  'tree.c',
)
resources += gnome.compile_resources(
  'postgresql-resources',
  'postgresql.gresource.xml',
  c_name: 'tr_postgresql',
)
