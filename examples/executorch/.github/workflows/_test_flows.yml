name: test flows

on:
  workflow_call:
    inputs:
      rows:
        description: A matrix from muster-gather
        type: string
        required: true

jobs:
  test:
    if: fromJSON(inputs.rows).include[0]
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(inputs.rows) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: ${{ matrix.timeout }}
    env:
      FLOW: ${{ matrix.flow }}
      SUITE: ${{ matrix.suite }}
    steps:
      - uses: actions/checkout@v4
      - run: pytest "suites/$SUITE" -m "flow_$FLOW"
