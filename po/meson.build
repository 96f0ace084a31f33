# Compiles and installs the catalog of each language in LINGUAS. update.sh collects the messages.
import('i18n').gettext('trestle', preset: 'glib')

po_dir = meson.current_source_dir()
catalogs = []
foreach language : import('fs').read('LINGUAS').split()
  catalogs += files(language + '.po')
endforeach
