#!/usr/bin/env bash
# The body of muster_cost_report.
set -euo pipefail
cost=$PWD/$TOOL
cd "${BUILD_WORKING_DIRECTORY:-.}"
history=()
[[ ! -e $HISTORY ]] || history=(--history "$HISTORY")
for argument; do
  [[ $argument != --demo && $argument != --history* ]] || history=()
done
exec "$cost" --output "$OUTPUT" "${history[@]}" "$@"
