# Builds the four packages, installs and tries each on its own platform, and attaches them to a
# draft release when the run is for a tag.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  deb:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: ./dev package deb
      - run: apt-get install -y --no-install-recommends ./dist/*.deb
      - run: tests/packages/smoke.sh trestle
      - uses: actions/upload-artifact@v4
        with: { name: deb, path: dist/*.deb, if-no-files-found: error }

  flatpak:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ./dev package flatpak
      - run: flatpak install --user --noninteractive --bundle dist/*.flatpak
      - run: tests/packages/smoke.sh flatpak run org.trestle.Trestle
      - uses: actions/upload-artifact@v4
        with: { name: flatpak, path: dist/*.flatpak, if-no-files-found: error }

  msi:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: ./dev package msi
      - uses: actions/upload-artifact@v4
        with: { name: msi, path: dist/*.msi, if-no-files-found: error }

  msi-on-windows:
    needs: msi
    runs-on: windows-2025
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: msi, path: dist }
      - name: Install
        shell: pwsh
        run: exit (Start-Process msiexec -Wait -PassThru -ArgumentList '/i', (Get-Item dist/*.msi).FullName, '/qn').ExitCode
      - run: tests/packages/smoke.sh --keychain "$(cygpath "$LOCALAPPDATA")/Programs/Trestle/bin/trestle.exe"

  dmg:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    env:
      MACOS_IDENTITY: ${{ secrets.MACOS_IDENTITY }}
      MACOS_NOTARY_KEY_ID: ${{ secrets.MACOS_NOTARY_KEY_ID }}
      MACOS_NOTARY_ISSUER: ${{ secrets.MACOS_NOTARY_ISSUER }}
    steps:
      - uses: actions/checkout@v4
      - name: Import the Developer ID
        if: env.MACOS_IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/identity.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/identity.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain" login.keychain-db
      - name: Save the notary key
        if: env.MACOS_NOTARY_KEY_ID != ''
        env:
          KEY: ${{ secrets.MACOS_NOTARY_KEY }}
        run: |
          echo "$KEY" >"$RUNNER_TEMP/notary.p8"
          echo "MACOS_NOTARY_KEY=$RUNNER_TEMP/notary.p8" >>"$GITHUB_ENV"
      - run: ./dev package dmg
      - name: Install
        run: |
          hdiutil attach -readonly dist/*.dmg
          if /Volumes/Trestle/Trestle.app/Contents/MacOS/trestle config generic; then
            echo "It printed an entry that names the mounted image." && exit 1
          fi
          ditto /Volumes/Trestle/Trestle.app /Applications/Trestle.app
          hdiutil detach /Volumes/Trestle
      - run: tests/packages/smoke.sh --keychain /Applications/Trestle.app/Contents/MacOS/trestle
      - uses: actions/upload-artifact@v4
        with: { name: 'dmg-${{ matrix.runner }}', path: dist/*.dmg, if-no-files-found: error }

  release:
    if: github.ref_type == 'tag'
    needs: [deb, flatpak, msi-on-windows, dmg]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - name: Check that the tag is the version in meson.build
        run: test -f "Trestle-${GITHUB_REF_NAME#v}-x64.msi"
      - run: sha256sum -- * >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --title "Trestle ${GITHUB_REF_NAME#v}" ./*
        env:
          GH_TOKEN: ${{ github.token }}
