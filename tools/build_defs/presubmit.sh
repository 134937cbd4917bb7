#!/usr/bin/env bash
# The script that a muster_presubmit test runs.
set -euo pipefail
validate=$PWD/$TOOL
cd "$PACKAGE"
if [[ ! -d .github ]]; then
  echo "muster_presubmit: its srcs hold nothing under .github, so there is nothing to validate." >&2
  exit 2
fi
# Bazel lays files out as links, which validate does not follow out of a repository.
cp -RL . "$TEST_TMPDIR/package"
cd "$TEST_TMPDIR/package"
unset BUILD_WORKING_DIRECTORY
exec "$validate" "$@"
