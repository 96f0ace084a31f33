#!/bin/bash
# Builds dist/Trestle-VERSION-ARCH.flatpak. It downloads the runtime from Flathub, and needs
# flatpak-builder 1.3.4 or later, as in Ubuntu 24.04 or Debian 13.
#
# Tests pass a manifest of their own, whose runtime is installed already.
# shellcheck source=tests/support/packaging.sh
. "$(dirname "$0")/../tests/support/packaging.sh"
need_packages appstream elfutils flatpak flatpak-builder librsvg2-common

flathub=https://dl.flathub.org/repo/flathub.flatpakrepo
folder=$work/flatpak
manifest=$folder/source/flatpak/$app_id.json
builder=(flatpak-builder --user --disable-rofiles-fuse --force-clean --ccache
    --state-dir="$folder/state" --repo="$folder/repo")
bundler=(flatpak build-bundle)

copy_sources "$folder/source"
if [ $# -gt 0 ]; then
    cp "$1" "$manifest"
else
    builder_version=$(flatpak-builder --version | grep -o '[0-9][0-9.]*')
    if ! printf '1.3.4\n%s\n' "$builder_version" | sort --check=quiet --version-sort; then
        echo "flatpak-builder $builder_version is too old for this runtime. Build on Ubuntu 24.04," \
            "Debian 13 or later. \`./dev test packages\` tries the Flatpak on this system." >&2
        exit 1
    fi
    flatpak remote-add --user --if-not-exists flathub "$flathub"
    builder+=(--install-deps-from=flathub)
    bundler+=(--runtime-repo="$flathub")
fi

rm -rf "$folder/repo"
"${builder[@]}" "$folder/app" "$manifest"
mkdir -p "$dist"
bundle=$dist/Trestle-$version-$(flatpak --default-arch).flatpak
"${bundler[@]}" "$folder/repo" "$bundle" "$app_id"
echo "$bundle"
