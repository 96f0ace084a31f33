icon = files(app_id + '.svg')

if host_machine.system() == 'windows'
  images = []
  foreach size : ['16', '32', '48', '256']
    images += custom_target(
      input: icon,
      output: size + '.png',
      command: [find_program('rsvg-convert'), '-w', size, '-o', '@OUTPUT@', '@INPUT@'],
    )
  endforeach
  windows_icon = custom_target(
    input: images,
    output: 'trestle.ico',
    command: [find_program('icotool'), '--create', '-o', '@OUTPUT@', '@INPUT@'],
    build_by_default: true,
  )
elif host_machine.system() != 'darwin'
  install_data(icon, install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
endif
