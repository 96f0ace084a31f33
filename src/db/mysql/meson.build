sources += files(
  'connect.c',
  'driver.c',
  'fault.c',
  'guard.c',
  'killer.c',
  'references.c',
  'risks.c',
  'routine.c',
  'session.c',
  'values.c',
)
resources += gnome.compile_resources('mysql-resources', 'mysql.gresource.xml', c_name: 'tr_mysql')
