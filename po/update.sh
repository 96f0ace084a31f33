#!/usr/bin/env bash
# Brings each catalog up to date with the messages of the commands, the pages and the desktop files.
# With a FILE, only writes the template there.
set -euo pipefail
template=$(realpath "${1:-$(mktemp)}")
cd "$(dirname "$0")/.."

# There is no list of files to keep, so a new file's messages cannot be forgotten.
find src data -name '*.[ch]' -o -name '*.js' -o -name '*.desktop.in' -o -name '*.metainfo.xml.in' |
    LC_ALL=C sort |
    xgettext --files-from=- --output="$template" --package-name=trestle --from-code=UTF-8 \
        --add-comments=TRANSLATORS --add-location=file --width=100 \
        --keyword=_ --keyword=N_ --keyword=C_:1c,2 \
        --flag=_:1:pass-c-format --flag=tr_fail:3:c-format --flag=tr_fail_null:3:c-format
[ $# = 0 ] || exit 0

while read -r language; do
    msgmerge --quiet --no-fuzzy-matching --add-location=file "po/$language.po" "$template" |
        msgattrib --no-obsolete --width=100 --output-file="po/$language.po.new"
    mv "po/$language.po.new" "po/$language.po"
    msgfmt --check --statistics --verbose --output-file=/dev/null "po/$language.po"
done <po/LINGUAS
rm "$template"
