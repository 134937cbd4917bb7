name: tests

on: pull_request

permissions:
  contents: read

jobs:
  gather:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      matrix: ${{ steps.muster.outputs.matrix }}
      count: ${{ steps.muster.outputs.count }}
    steps:
      - uses: actions/checkout@v7
      - id: muster
        uses: OWNER/muster@v0.3.0
        with:
          version: v0.3.0
          sha256: SHA256
          tool: gather

  test:
    needs: gather
    if: needs.gather.outputs.count > 0
    strategy:
      matrix: ${{ fromJSON(needs.gather.outputs.matrix) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: ${{ matrix.timeout }}
    steps:
      - uses: actions/checkout@v7
      - run: make "$SUITE"
        env:
          SUITE: ${{ matrix.suite }}
