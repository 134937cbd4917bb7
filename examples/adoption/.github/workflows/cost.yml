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
    if: ${{ !github.event.repository.fork }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/cache/restore@v6
        with:
          path: history.db
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - uses: OWNER/muster@v0.3.0
        with:
          version: v0.3.0
          sha256: SHA256
          tool: history
          args: |
            sync
            --db=history.db
      # Also after a failure, since what was fetched is kept.
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v6
        with:
          path: history.db
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - run: muster cost --history history.db --fetch-remotes --cut 20 --output cost.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: cost-report
          path: cost.html
      - if: ${{ !cancelled() }}
        run: |
          muster cost --history history.db --fetch-remotes --since "$(date -d '28 days ago' +%F)" \
            --format markdown --fail-on-never-finishing >>"$GITHUB_STEP_SUMMARY"
