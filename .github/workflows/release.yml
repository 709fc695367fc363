name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest Ubuntu, since the addon needs the glibc that it was built with.
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
          - { runner: macos-15, platform: darwin-arm64 }
          - { runner: windows-2025, platform: win32-x64 }
          - { runner: windows-11-arm, platform: win32-arm64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: node scripts/build.js
      - name: Load the addon, and run the CLI
        run: |
          node -e "require('./native/${{ matrix.platform }}/pi-brief.node').manifest()"
          node bin/pi-brief.js route "Fix the crash on empty input"
      # Artifacts lose their execute bits, and a tar file keeps them.
      - run: tar -cf "${{ matrix.platform }}.tar" native
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ matrix.platform }}.tar

  package:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: for file in ./*.tar; do tar -xf "$file"; done
      - run: npm pack --ignore-scripts
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: pi-brief-*.tgz
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" pi-brief-*.tgz --draft --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
