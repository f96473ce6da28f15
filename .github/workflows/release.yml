# A tag such as v1.2.3 builds, tries and publishes a release. Started by hand, it publishes nothing.
# Each step is a command of `python -m release`, which runs the same on your own computer.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  program:
    strategy:
      fail-fast: false
      matrix:
        # A Linux program needs a glibc as new as its builder's, so that runner is an old one.
        include:
          - runner: windows-2025
            built: build/Tablewarden.exe
          - runner: macos-15
            built: build/Tablewarden.app/Contents/MacOS/Tablewarden
          - runner: macos-15-intel
            built: build/Tablewarden.app/Contents/MacOS/Tablewarden
          - runner: ubuntu-22.04
            built: build/Tablewarden
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/install
      - run: python -m release program
      - run: python -m pytest --full tests/platforms
        env:
          TABLEWARDEN_TEST_BUILT: ${{ matrix.built }}
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.runner }}
          path: dist/

  image:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/install
      - run: python -m release image
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.runner }}
          path: dist/

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/install
      - run: python -m release wheel
      - run: python -m release module
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/

  publish:
    if: github.event_name == 'push'
    needs: [program, image, packages]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/install
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
      - run: python -m release publish "$GITHUB_REF_NAME"
