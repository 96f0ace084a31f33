# shellcheck shell=bash disable=SC2034 # the scripts that source this use the variables
# What the four package scripts share. Sourcing it moves to the top of the project.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=tests/support/setup.sh
. tests/support/setup.sh

version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build)
app_id=$(sed -n "s/^app_id = '\(.*\)'$/\1/p" meson.build)
work=$PWD/build-packages
# Tests set this to keep what they build out of dist/.
dist=${TRESTLE_DIST:-$PWD/dist}

# Makes $1 a copy of the project without what git ignores.
copy_sources() {
    rm -rf "$1"
    mkdir -p "$1"
    git ls-files -z --cached --others --exclude-standard |
        tar --null --ignore-failed-read -T - -cf - | tar -C "$1" -xf -
}

# Builds in $1 and installs below $2. The other arguments configure a new build folder.
meson_install() {
    local build=$1 stage=$2
    shift 2
    [ -f "$build/build.ninja" ] || meson setup "$build" --prefix / --libdir lib "$@"
    ninja -C "$build" -k 0
    rm -rf "$stage"
    meson install -C "$build" --quiet --no-rebuild --destdir "$stage"
}
