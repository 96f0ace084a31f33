sources += files('db.c', 'fault.c', 'pool.c', 'result.c', 'rows.c', 'tools.c')

subdir('postgresql')
subdir('introspect')
subdir('mysql')
subdir('sqlite')
subdir('explain')
subdir('health')
