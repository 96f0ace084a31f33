# Compiles and installs the catalog of each language in LINGUAS. update.sh collects the messages.
import('i18n').gettext('trestle', preset: 'glib')
