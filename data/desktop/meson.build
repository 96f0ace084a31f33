foreach kind : [['desktop', '.desktop', 'applications'], ['xml', '.metainfo.xml', 'metainfo']]
  import('i18n').merge_file(
    type: kind[0],
    input: app_id + kind[1] + '.in',
    output: app_id + kind[1],
    po_dir: meson.project_source_root() / 'po',
    install: true,
    install_dir: get_option('datadir') / kind[2],
  )
endforeach
