#!/usr/bin/env bash
# Keeps the file $MUSTER_BODY in one comment on the pull request, which later runs update in place.
# The comment is first made when $MUSTER_NEWS is true.
set -euo pipefail

give_up() {
  echo "::warning::Muster could not comment. It needs gh and the permission pull-requests: write, which pull requests from forks do not get."
  exit 0
}

# gh uses github.com unless GH_HOST is set, and reads the token for other servers from another variable.
export GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=$GH_TOKEN

marker="<!-- muster $MUSTER_TOOL in $GITHUB_JOB -->"
issues=repos/$GITHUB_REPOSITORY/issues
body=$MUSTER_BODY.comment
{ echo "$marker" && echo && cat "$MUSTER_BODY"; } >"$body"

# Anyone can write the marker, so only a comment by a bot or by the token's owner counts.
owner=$(gh api user --jq .login 2>/dev/null) || owner=
ours=".user.type == \"Bot\" or .user.login == \"$owner\""
ids=$(gh api --paginate "$issues/$MUSTER_PULL_REQUEST/comments" \
  --jq ".[] | select(($ours) and (.body | startswith(\"$marker\"))) | .id") || give_up
if [[ -n $ids ]]; then
  gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$body" || give_up
elif [[ $MUSTER_NEWS == true ]]; then
  gh api --silent --method POST "$issues/$MUSTER_PULL_REQUEST/comments" --field "body=@$body" || give_up
fi
