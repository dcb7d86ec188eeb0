name: Test and package

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Every lint and test
        if: runner.os == 'Linux'
        run: |
          # Ubuntu keeps user namespaces, which the sandbox needs, from programs without a profile.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          scripts/test
      - name: The tests of Rust and Python
        if: runner.os != 'Linux'
        run: |
          cargo test --workspace --locked --exclude saltern-py
          python -m pip install --upgrade pip
          python -m pip install --group test ".[cluster,train]"
          python -m pytest

  studio:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: scripts/studio --build
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist/studio

  # It runs once the repository's Pages source is "GitHub Actions" and its variable PUBLISH_STUDIO is "true".
  pages:
    if: github.ref == 'refs/heads/main' && vars.PUBLISH_STUDIO == 'true'
    needs: [test, studio]
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

  package:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python scripts/package --native ${{ runner.os == 'Linux' && '--studio' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ runner.os }}
          path: dist
