name: nightly

on:
  schedule:
    - cron: 0 2 * * *

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        model: [tagger, upscaler]
        backend: [portable, vector]
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - run: make test MODEL=${{ matrix.model }} BACKEND=${{ matrix.backend }}
