datadir = get_option('datadir')
install_data('trestle.bash', rename: 'trestle', install_dir: datadir / 'bash-completion/completions')
install_data('trestle.fish', install_dir: datadir / 'fish/vendor_completions.d')
install_data('trestle.zsh', rename: '_trestle', install_dir: datadir / 'zsh/site-functions')
