# Runs the tests, and publishes the page of a main that passes them. docs/install.md says how to switch Pages on.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1" # With --full.
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}-${{ github.event_name == 'schedule' }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: ${{ github.event_name == 'schedule' && 240 || 45 }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Make room for the compilers
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Allow the user namespaces in which tests fill a disk and hide the checkout
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test ${{ github.event_name == 'schedule' && '--full' || '' }}
        env:
          ROOFTILE_CHROMIUM: /usr/bin/google-chrome
      - name: Make the archive, the npm package and the Python package
        shell: bash
        run: |
          source scripts/lib/build.sh
          use_build_env
          cpack --config build/native/CPackConfig.cmake -B build/packages
          npm pack --workspace wasm --pack-destination build/packages
          scripts/build python && cp build/dist/* build/packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/packages/rooftile-*
          if-no-files-found: error
      - uses: actions/upload-pages-artifact@v4
        with:
          path: build/site

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request' && github.event_name != 'schedule'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
