# shellcheck shell=bash disable=SC2154 # tests/support/packaging.sh sets the variables
# The layout of Trestle.app, shared by the real build and by the check on Linux.

# Makes the app $2 from what Meson installed below $1, for macOS $3 and later.
lay_out_app() {
    local installed=$1 contents=$2/Contents size
    rm -rf "$2"
    mkdir -p "$contents"/{MacOS,Frameworks,PlugIns/{gio,mariadb},Resources/{licenses,locale}}
    cp "$installed/bin/trestle" "$contents/MacOS"
    [ ! -d "$installed/share/locale" ] || cp -R "$installed/share/locale" "$contents/Resources"
    cp LICENSE "$contents/Resources/licenses/trestle.txt"
    sed "s/@APP_ID@/$app_id/; s/@VERSION@/$version/; s/@MINIMUM_MACOS@/$3/" macos/Info.plist.in \
        >"$contents/Info.plist"

    for size in 16 32 128 256 512; do
        rsvg-convert -w $size -o "$installed/icon-$size.png" "data/icons/$app_id.svg"
    done
    png2icns "$contents/Resources/trestle.icns" "$installed"/icon-*.png >/dev/null
}

# Removes every run path from these Mach-O files. dylibbundler gives them all one value, and since
# macOS 15.4 a file that repeats one does not load. It names each library in full, so none is needed.
drop_run_paths() {
    local file path
    for file; do
        while path=$(otool -l "$file" | sed -n 's/^ *path \(.*\) (offset [0-9]*)$/\1/p' | tail -n 1) &&
            [ -n "$path" ]; do
            install_name_tool -delete_rpath "$path" "$file"
        done
    done
}
