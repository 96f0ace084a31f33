sources += files('keychain.c')

if host_machine.system() == 'windows'
  sources += files('windows.c')
  deps += cc.find_library('advapi32')
elif host_machine.system() == 'darwin'
  sources += files('macos.c')
  deps += dependency('appleframeworks', modules: ['Security', 'CoreFoundation'])
else
  sources += files('secret-service.c')
  deps += dependency('libsecret-1', include_type: 'system')
endif
