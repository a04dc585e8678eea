# Benchmarks every scene on each runner type, and checks that the final state hashes are equal.
# Runners are shared virtual machines, so their timings are approximate.
name: bench

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        # Native amd64 and arm64 runners for each operating system.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - shell: bash # grep fails the step if the pattern matches no test
        run: |
          go test -v -run Golden ./bench | tee golden.log
          grep -q '^--- PASS' golden.log
      - run: go run ./cmd/vehicle-demo bench --save ${{ matrix.runner }}.json
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: ${{ matrix.runner }}.json

  compare:
    needs: measure
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v5
        with:
          path: tables
          merge-multiple: true
      - shell: bash # enables pipefail
        run: |
          echo '```' >>"$GITHUB_STEP_SUMMARY"
          go run ./cmd/vehicle-demo bench --compare tables/*.json | tee -a "$GITHUB_STEP_SUMMARY"
