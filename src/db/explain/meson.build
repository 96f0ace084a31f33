sources += files('engines.c', 'explain.c')
resources += gnome.compile_resources('explain-resources', 'explain.gresource.xml', c_name: 'tr_explain')
