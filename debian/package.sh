#!/bin/bash
# Builds dist/trestle_VERSION_ARCH.deb. The version comes from meson.build and the maintainer from
# git, so debian/changelog, debian/copyright and the Maintainer field exist only in the copy.
# shellcheck source=tests/support/packaging.sh
. "$(dirname "$0")/../tests/support/packaging.sh"
# shellcheck disable=SC2046 # one word for each package
need_packages build-essential debhelper \
    $(sed -n '/^Build-Depends/,/^Standards/s/^ \+\([a-z0-9.+-]*\).*/\1/p' debian/control)

if name=$(git config user.name) && email=$(git config user.email); then
    maintainer="$name <$email>"
else
    maintainer=$(git log -1 --format='%an <%ae>')
fi
date=$(git log -1 --format=%cD)

rm -rf "$work/deb"
copy_sources "$work/deb/trestle"
cd "$work/deb/trestle"
sed -i "/^Source:/r /dev/stdin" debian/control <<<"Maintainer: $maintainer"
cp LICENSE debian/copyright
cat >debian/changelog <<END
trestle ($version) unstable; urgency=medium

  * Release $version.

 -- $maintainer  $date
END

DEB_BUILD_OPTIONS="noautodbgsym ${DEB_BUILD_OPTIONS:-}" dpkg-buildpackage --build=binary --no-sign
mkdir -p "$dist"
cp -v ../trestle_*.deb "$dist"
