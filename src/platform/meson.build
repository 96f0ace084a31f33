sources += files('child.c', 'files.c', 'folders.c', 'launcher.c', 'libraries.c', 'os.c', 'process.c', 'system.c')

if host_machine.system() == 'windows'
  sources += files(
    'windows/certificates.c',
    'windows/child.c',
    'windows/files.c',
    'windows/process.c',
    'windows/socket.c',
    'windows/win32.c',
  )
  deps += [cc.find_library('crypt32'), cc.find_library('ws2_32')]
else
  sources += files('unix/child.c', 'unix/files.c', 'unix/process.c', 'unix/socket.c')
endif

if import('fs').exists('keychain/meson.build')
  subdir('keychain')
endif
