name: cost

on:
  schedule:
    - cron: 43 5 * * *
  workflow_dispatch:

permissions:
  actions: read
  checks: read
  contents: read

concurrency: cost

jobs:
  report:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/cache
      - uses: actions/cache/restore@v6
        with:
          path: history.db
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - run: tools/bazel run //tools:history -- sync --db history.db
        env:
          GH_TOKEN: ${{ github.token }}
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v6
        with:
          path: history.db
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - run: tools/bazel run //:cost_report
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: cost-report
          path: cost.html
      - if: ${{ !cancelled() }}
        run: |
          tools/bazel run //tools:cost -- --history history.db --since "$(date -d '28 days ago' +%F)" \
            --format markdown --fail-on-never-finishing >>"$GITHUB_STEP_SUMMARY"
