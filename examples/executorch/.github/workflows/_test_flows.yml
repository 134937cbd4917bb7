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
      # Only a row that the catalog shards has these.
      SHARD: ${{ matrix.shard || 1 }}
      SHARDS: ${{ matrix.shards || 1 }}
    steps:
      - uses: actions/checkout@v4
      - name: Pick this shard's tests
        shell: bash
        run: |
          pytest "suites/$SUITE" -m "flow_$FLOW" --collect-only -q |
            muster-shard --durations suites/durations.json --tests - \
              --shards "$SHARDS" --index "$SHARD" >tests.txt
      - run: pytest @tests.txt -m "flow_$FLOW" --junitxml report.xml
