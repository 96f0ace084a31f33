sources += files('authorizer.c', 'driver.c')
resources += gnome.compile_resources('sqlite-resources', 'sqlite.gresource.xml', c_name: 'tr_sqlite')
