sources += files('checks.c', 'health.c')
resources += gnome.compile_resources('health-resources', 'health.gresource.xml', c_name: 'tr_health')
