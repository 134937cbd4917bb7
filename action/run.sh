#!/usr/bin/env bash
# Runs one tool, and passes on what it printed even if it found problems.
set -euo pipefail

if [[ ! $MUSTER_TOOL =~ ^[a-z]+$ ]] || ! command -v "muster-$MUSTER_TOOL" >/dev/null; then
  echo "muster: there is no tool '$MUSTER_TOOL'." >&2
  exit 2
fi
arguments=()
while read -r argument; do
  [[ -z $argument ]] || arguments+=("$argument")
done <<<"${MUSTER_ARGS:-}"

result=$(mktemp "$RUNNER_TEMP/muster-result.XXXXXX")
status=0
GITHUB_OUTPUT=$result.outputs "muster-$MUSTER_TOOL" "${arguments[@]}" >"$result" || status=$?
cat "$result"

# gather names its outputs after the matrix, but an action's outputs have fixed names.
if [[ -s $result.outputs ]]; then
  if (($(wc -l <"$result.outputs") != 2)); then
    echo "muster: with --split, leave out the input tool, and run muster-gather in a step of its own." >&2
    exit 2
  fi
  sed '1s/^[^=]*/matrix/; 2s/^[^=]*/count/' "$result.outputs" >>"$GITHUB_OUTPUT"
fi

# A report that is left standing would pass for this commit's.
[[ -s $result ]] || echo "\`muster-$MUSTER_TOOL\` gave no report for this commit; see the job's log." >"$result"
[[ ${MUSTER_SUMMARY:-} != true ]] || cat "$result" >>"$GITHUB_STEP_SUMMARY"
if [[ ${MUSTER_COMMENT:-} == true && -n ${MUSTER_PULL_REQUEST:-} ]]; then
  "$(dirname "${BASH_SOURCE[0]}")/comment.sh" "$result" ||
    echo "::warning::Muster could not comment. That needs pull-requests: write, which forks do not get."
fi
exit "$status"
