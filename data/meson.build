subdir('icons')
if host_machine.system() not in ['windows', 'darwin']
  subdir('desktop')
endif
