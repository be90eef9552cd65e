# Runs all that .ci/run does. The runner has Docker, so the cluster tests run on kind.
name: Checks

on:
  pull_request:
  # Pull requests can use only the build cache that a run on main has saved.
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
        # test/upgrade builds an earlier release.
        fetch-depth: 0
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - name: Install promtool, without starting a server
      run: |
        sudo systemctl mask prometheus
        sudo apt-get update -qq
        sudo apt-get install -qq --no-install-recommends prometheus
    - run: .ci/run
