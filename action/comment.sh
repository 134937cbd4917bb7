#!/usr/bin/env bash
# Keeps the file $MUSTER_BODY in one comment on the pull request, which later runs update in place.
# The comment is first made when $MUSTER_NEWS is true.
set -euo pipefail

give_up() {
  echo "::warning::Muster could not comment. That needs gh, and pull-requests: write, which forks do not get."
  exit 0
}

# gh asks github.com unless it is told otherwise, and takes another variable's token to other servers.
export GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=$GH_TOKEN

marker="<!-- muster $MUSTER_TOOL in $GITHUB_JOB -->"
issues=repos/$GITHUB_REPOSITORY/issues
body=$MUSTER_BODY.comment
{ echo "$marker" && echo && cat "$MUSTER_BODY"; } >"$body"

# Anyone can write the marker, so only a bot's comment counts. A personal token is no bot's.
owner=$(gh api user --jq .login 2>/dev/null) || owner=
ours=".user.type == \"Bot\" or .user.login == \"$owner\""
ids=$(gh api --paginate "$issues/$MUSTER_PULL_REQUEST/comments" \
  --jq ".[] | select(($ours) and (.body | startswith(\"$marker\"))) | .id") || give_up
if [[ -n $ids ]]; then
  gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$body" || give_up
elif [[ $MUSTER_NEWS == true ]]; then
  gh api --silent --method POST "$issues/$MUSTER_PULL_REQUEST/comments" --field "body=@$body" || give_up
fi
