name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: tools/bazel test //...
      - run: tools/bazel build //:dist
      - run: action/publish.sh bazel-bin/muster.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
