#!/usr/bin/env bash
# The script that a muster_cost_report target runs.
set -euo pipefail
cost=$PWD/$TOOL
cd "${BUILD_WORKING_DIRECTORY:-.}"
history_flags=()
[[ ! -e $HISTORY ]] || history_flags=(--history "$HISTORY")
for argument; do
  [[ $argument != --demo && $argument != --history* ]] || history_flags=()
done
exec "$cost" --output "$OUTPUT" "${history_flags[@]}" "$@"
