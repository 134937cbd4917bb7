name: muster

on: pull_request

permissions:
  contents: read
  pull-requests: write # Only for the comment. A fork's run does not get it.

concurrency:
  group: muster-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  presubmit:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # The merge commit, and its first parent: the base.
          persist-credentials: false
      - uses: OWNER/muster@v0.3.0
        with:
          version: v0.3.0
          sha256: SHA256
          tool: diff
          args: |
            HEAD^
            --fetch-remotes
            --format=markdown
          summary: true
          comment: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
      - if: ${{ !cancelled() }}
        run: muster validate --fetch-remotes --format github
