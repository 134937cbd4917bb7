name: backends

on:
  pull_request:
    paths: ["backends/**"] # muster: ignore[dead-pattern] The example has no sources.
  schedule:
    - cron: 0 2 * * *

permissions:
  contents: read

jobs:
  gather:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      linux: ${{ steps.linux.outputs.backends }}
      macos: ${{ steps.macos.outputs.backends }}
    steps:
      - uses: actions/checkout@v4
      - id: linux
        run: muster-gather --matrix backends --target-os linux
      - id: macos
        run: muster-gather --matrix backends --target-os macos

  linux:
    needs: gather
    uses: ./.github/workflows/_test_flows.yml
    with:
      rows: ${{ needs.gather.outputs.linux }}

  macos:
    needs: gather
    uses: ./.github/workflows/_test_flows.yml
    with:
      rows: ${{ needs.gather.outputs.macos }}
