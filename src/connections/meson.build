sources += files('catalogs.c', 'connection.c', 'fields.c', 'file.c', 'saved.c', 'url.c')
