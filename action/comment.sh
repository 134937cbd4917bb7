#!/usr/bin/env bash
# usage: comment.sh FILE
# Keeps FILE in one comment on the pull request, which later runs update in place.
set -euo pipefail

marker="<!-- muster $MUSTER_TOOL in $GITHUB_JOB -->"
issues=repos/$GITHUB_REPOSITORY/issues
body=$1.comment
{ echo "$marker" && echo && cat "$1"; } >"$body"

# Anyone can write the marker, so only a bot's comment counts. A personal token is no bot's.
owner=$(gh api user --jq .login 2>/dev/null) || owner=
ours=".user.type == \"Bot\" or .user.login == \"$owner\""
ids=$(gh api --paginate "$issues/$MUSTER_PULL_REQUEST/comments" \
  --jq ".[] | select(($ours) and (.body | startswith(\"$marker\"))) | .id")
if [[ -n $ids ]]; then
  gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$body"
else
  gh api --silent --method POST "$issues/$MUSTER_PULL_REQUEST/comments" --field "body=@$body"
fi
