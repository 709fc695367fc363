name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install 1.95 --profile minimal -c clippy -c rustfmt && rustup default 1.95
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq tmux
      - run: npm ci
      - run: npm run lint
      - run: npm test

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Zig links the Linux builds, so they do not need the runner's glibc. `image` has the oldest libc that Node takes.
          - { runner: ubuntu-24.04, platform: linux-x64, target: x86_64-unknown-linux-gnu, image: "rockylinux:8" }
          - {
              runner: ubuntu-24.04-arm,
              platform: linux-arm64,
              target: aarch64-unknown-linux-gnu,
              image: "rockylinux:8",
            }
          - { runner: ubuntu-24.04, platform: linux-x64-musl, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, platform: linux-arm64-musl, target: aarch64-unknown-linux-musl }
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
      - if: runner.os == 'Linux'
        run: |
          rustup target add ${{ matrix.target }}
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild==0.24.0 ziglang==0.17.1
          PATH="$RUNNER_TEMP/zig/bin:$PATH" node scripts/build.js --zig ${{ matrix.platform }}
      - if: runner.os != 'Linux'
        run: node scripts/build.js
      - run: npm ci --ignore-scripts

      - name: Run a prompt through Pi with this build
        if: ${{ !endsWith(matrix.platform, '-musl') }}
        run: node scripts/try-build.js
      - name: The same on an old glibc
        if: matrix.image
        run: docker run --rm -v "$PWD:/w" -w /w -v "$(command -v node):/usr/bin/node" ${{ matrix.image }} node scripts/try-build.js
      - name: The same on Alpine
        if: endsWith(matrix.platform, '-musl')
        run: docker run --rm -v "$PWD:/w" -w /w node:24-alpine node scripts/try-build.js

      # Artifacts lose their execute bits, and a tar file keeps them.
      - run: tar -cf "${{ matrix.platform }}.tar" native
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ matrix.platform }}.tar

  package:
    needs: [test, build]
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
