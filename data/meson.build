subdir('icons')
if host_machine.system() not in ['windows', 'darwin']
  subdir('completions')
  subdir('desktop')
  subdir('man')
endif
