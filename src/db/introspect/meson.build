sources += files(
  'details.c',
  'introspect.c',
  'mysql.c',
  'near.c',
  'postgresql.c',
  'reader.c',
  'sqlite.c',
  'tool.c',
)
resources += gnome.compile_resources(
  'introspect-resources',
  'introspect.gresource.xml',
  c_name: 'tr_introspect',
)
