# A tag such as v1.2.3 builds the tarballs for six platforms and drafts a release of them. They also go to npm once the
# repository has the variable PUBLISH_TO_NPM set to "true" and the secret NPM_TOKEN. A manual run only builds.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary built on Debian 12 needs glibc 2.34, so it also runs on Ubuntu 22.04. The runner's own is newer.
          - { platform: linux-x64, runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025, rustflags: -C target-feature=+crt-static }
          - { platform: win32-arm64, runner: windows-11-arm, rustflags: -C target-feature=+crt-static }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build and pack
        run: node npm/pack.mjs
      - name: Install the tarballs, and build a project
        run: |
          cd "$RUNNER_TEMP"
          npm install --offline --ignore-scripts --prefix . "$GITHUB_WORKSPACE"/npm/dist/*.tgz
          node_modules/.bin/smidge new moth
          node_modules/.bin/smidge build moth
          cp moth/dist/game.zip "$GITHUB_WORKSPACE/npm/dist/starter-${{ matrix.platform }}.zip"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: |
            npm/dist/smidge-${{ matrix.platform }}-*.tgz
            npm/dist/starter-*.zip

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v4
        with:
          path: built
          merge-multiple: true
      - name: Every platform must have built the same bytes
        run: for zip in built/starter-*.zip; do cmp "$zip" built/starter-linux-x64.zip; done
      - name: Pack the wrapper
        run: |
          tar -xzf built/smidge-linux-x64-*.tgz
          node npm/pack.mjs --binary package/smidge --out alone
          node npm/pack.mjs --binary package/smidge --out registry --for-registry
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # The wrapper's file is missing if the tag is not the version in Cargo.toml.
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes built/*.tgz "alone/smidge-${GITHUB_REF_NAME#v}.tgz"
      - name: Publish to npm, the wrapper last
        if: github.ref_type == 'tag' && vars.PUBLISH_TO_NPM == 'true'
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: for tarball in built/*.tgz "registry/smidge-${GITHUB_REF_NAME#v}.tgz"; do npm publish --access public "./$tarball"; done
