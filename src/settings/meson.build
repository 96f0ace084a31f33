resources += gnome.compile_resources(
  'pages-resources',
  'pages.gresource.xml',
  source_dir: '../../data/pages',
  c_name: 'tr_pages',
)
