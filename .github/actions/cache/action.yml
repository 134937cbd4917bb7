name: Bazel's results
description: Keeps compiled and linted files between runs.

inputs:
  name:
    description: Tells apart jobs that build different things
    default: ${{ github.job }}

runs:
  using: composite
  steps:
    - uses: actions/cache@v6
      with:
        path: ~/.cache/muster/actions
        key: bazel-${{ inputs.name }}-${{ github.sha }}
        restore-keys: bazel-${{ inputs.name }}-
