sources += files('clients.c', 'connections.c', 'doctor.c', 'launcher.c', 'probe.c')
resources += gnome.compile_resources('doctor-resources', 'doctor.gresource.xml', c_name: 'tr_doctor')
