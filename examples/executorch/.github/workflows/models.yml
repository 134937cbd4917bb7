name: models

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: 45 0,8,16 * * *

permissions:
  contents: read

jobs:
  gather:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      models: ${{ steps.gather.outputs.models }}
      models_count: ${{ steps.gather.outputs.models_count }}
    steps:
      - uses: actions/checkout@v4
      - id: gather
        run: muster-gather --matrix models

  test:
    needs: gather
    if: needs.gather.outputs.models_count != '0'
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.gather.outputs.models) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: ${{ matrix.timeout }}
    steps:
      - uses: actions/checkout@v4
      - run: ./test_model.sh "$MODEL" "$BUILD_TOOL" "$BACKEND"
        env:
          MODEL: ${{ matrix.model }}
          BUILD_TOOL: ${{ matrix.build-tool }}
          BACKEND: ${{ matrix.backend }}
