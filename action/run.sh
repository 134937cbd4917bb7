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

[[ $MUSTER_TOOL == history ]] || unset GH_TOKEN GITHUB_TOKEN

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

# As in the tools, the last --format counts.
format=text
previous=
for argument in "${arguments[@]}"; do
  [[ $argument != --format=* ]] || format=${argument#*=}
  [[ $previous != --format ]] || format=$argument
  previous=$argument
done

# Without a new text, the comment would keep an earlier commit's report as if it were current.
if [[ ! -s $result ]]; then
  echo "\`muster-$MUSTER_TOOL\` gave no report for this commit; see the job's log." >"$result"
  format=markdown
fi

fit() { "$(dirname "${BASH_SOURCE[0]}")/fit.sh" "$format" "$1" "$result"; }

# Runs the tool again for JSON, and succeeds if the tool passes and the list that $1 selects is empty.
finds_no() {
  "muster-$MUSTER_TOOL" "${arguments[@]}" --format=json "${@:2}" 2>/dev/null |
    jq --exit-status "($1) == []" >/dev/null
}

has_nothing_to_tell() {
  ((status == 0)) || return
  case $MUSTER_TOOL in
    diff) finds_no '.required_checks + .wider_permissions' --exit-code ;;
    validate) finds_no .findings ;;
    *) false ;;
  esac
}

# GitHub drops a summary above 1,048,576 bytes, and refuses a comment above 65,536 characters.
[[ ${MUSTER_SUMMARY:-} != true ]] || fit 1040000 >>"$GITHUB_STEP_SUMMARY"
if [[ ${MUSTER_COMMENT:-} == true ]]; then
  fit 65200 >"$result.md"
  if has_nothing_to_tell; then news=false; else news=true; fi
  printf '%s\n' "comment=$result.md" "news=$news" >>"$GITHUB_OUTPUT"
fi
exit "$status"
