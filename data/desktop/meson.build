# Meson's own merge_file() does not run again when a catalog changes.
foreach kind : [['desktop', '.desktop', 'applications'], ['xml', '.metainfo.xml', 'metainfo']]
  custom_target(
    input: app_id + kind[1] + '.in',
    output: app_id + kind[1],
    command: ['msgfmt', '--' + kind[0], '--template=@INPUT@', '-d', po_dir, '-o', '@OUTPUT@'],
    depend_files: catalogs,
    install: true,
    install_dir: get_option('datadir') / kind[2],
  )
endforeach
