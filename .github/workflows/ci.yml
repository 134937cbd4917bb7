name: ci

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: 17 3 * * *

permissions:
  contents: read

concurrency:
  group: ci-${{ github.event_name }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  gather:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    outputs:
      checks: ${{ steps.gather.outputs.checks }}
      checks_count: ${{ steps.gather.outputs.checks_count }}
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/cache
      - id: gather
        run: tools/bazel run //tools:gather

  check:
    needs: gather
    if: needs.gather.outputs.checks_count > 0
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.gather.outputs.checks) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: ${{ matrix.timeout }}
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/cache
        with:
          name: ${{ matrix.suite }}
      - if: matrix.suite == 'test'
        run: tools/bazel test //... && tests/workspace/run
      - if: matrix.suite == 'lint'
        run: tools/lint
      - if: matrix.suite == 'sanitizers'
        run: tools/bazel test --config=asan //...

  presubmit:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      - uses: ./.github/actions/cache
      - run: tools/bazel test //:presubmit
      # A pull request is checked out as a merge, whose first parent is the base.
      - if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: tools/bazel run //tools:diff -- HEAD^ --format markdown >>"$GITHUB_STEP_SUMMARY"
