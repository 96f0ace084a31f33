#!/bin/bash
# Cross-compiles Trestle on Debian 12 and builds dist/Trestle-VERSION-x64.msi.
#
# The test of upgrades passes another version for the installer.
# shellcheck source=tests/support/packaging.sh
. "$(dirname "$0")/../tests/support/packaging.sh"
need_packages bison build-essential cmake dpkg-dev flex gcc-mingw-w64-x86-64-win32 gettext icoutils \
    libglib2.0-dev librsvg2-bin libz-mingw-w64-dev meson msitools publicsuffix tcl wixl wixl-data

version=${1:-$version}
libraries=$cache/windows/prefix
build=$work/windows/build
stage=$work/windows/stage
msi=$dist/Trestle-$version-x64.msi

# Copies the DLLs that $1 imports, and theirs. Those that we did not build belong to Windows.
# Letter case does not count there, and libpq calls itself LIBPQ.dll.
copy_imports() {
    local dll
    for dll in $(x86_64-w64-mingw32-objdump -p "$1" | sed -n 's/.*DLL Name: \(.*\)/\L\1/p'); do
        if [ -f "$libraries/bin/$dll" ] && [ ! -f "$stage/bin/$dll" ]; then
            cp "$libraries/bin/$dll" "$stage/bin"
            copy_imports "$stage/bin/$dll"
        fi
    done
}

windows/libraries.sh "$cache/windows"
meson_install "$build" "$stage" --cross-file "$cache/windows/cross.ini" -Dwerror=true -Ddebug=false

# GLib starts children through the helpers, and loads TLS from the module.
mkdir -p "$stage/lib/gio/modules"
cp "$libraries"/bin/gspawn-win64-helper*.exe "$stage/bin"
cp "$libraries/lib/gio/modules/libgioopenssl.dll" "$stage/lib/gio/modules"
for file in "$stage"/bin/*.exe "$stage"/lib/gio/modules/*.dll; do
    copy_imports "$file"
done
x86_64-w64-mingw32-strip "$stage"/bin/* "$stage"/lib/gio/modules/*

# Debian's copyright files refer to the common licences by name.
mkdir -p "$stage/share"
cp -r "$libraries/share/licenses" "$stage/share"
cp LICENSE "$stage/share/licenses/trestle.txt"
for name in Apache-2.0 GPL-2 GPL-3 LGPL-2 LGPL-2.1 LGPL-3 MPL-2.0; do
    cp "/usr/share/common-licenses/$name" "$stage/share/licenses/$name.txt"
done

mkdir -p "$dist"
cp windows/trestle.wxs "$work/windows"
cd "$work/windows"
find stage -type f | sort | wixl-heat --prefix stage/ --component-group Files --var var.Stage \
    --directory-ref INSTALLDIR --win64 >files.wxs
wixl --arch x64 -D Win64=yes -D Stage=stage -D Version="$version" \
    -D Icon=build/data/icons/trestle.ico -o "$msi" trestle.wxs files.wxs

# wixl 0.101 knows neither <Environment> nor a minimised shortcut.
# shellcheck disable=SC2016 # the installer's own quotes
msibuild "$msi" \
    -q 'CREATE TABLE `Environment` (`Environment` CHAR(72) NOT NULL, `Name` CHAR(255) NOT NULL LOCALIZABLE, `Value` CHAR(255) LOCALIZABLE, `Component_` CHAR(72) NOT NULL PRIMARY KEY `Environment`)' \
    -q "INSERT INTO Environment (Environment, Name, Value, Component_) VALUES ('Path', '=-PATH', '[~];[INSTALLDIR]bin', 'UserPath')" \
    -q "INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('RemoveEnvironmentStrings', 3300)" \
    -q "INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('WriteEnvironmentStrings', 5200)" \
    -q 'UPDATE Shortcut SET ShowCmd = 7'
echo "$msi"
