// Shell scripts that stand in for a runner's checkout and `gh`, and the rules for which git
// commands they can answer. The scripts run confined too, since they work in folders that a step
// may have changed.

#ifndef MUSTER_LIB_SANDBOX_STAND_INS_H_
#define MUSTER_LIB_SANDBOX_STAND_INS_H_

#include <span>
#include <string>
#include <string_view>

namespace muster::sandbox {

// Stands in for actions/checkout. It reuses a tree that an earlier job left in $KEPT.
inline constexpr std::string_view kCheckoutScript = R"sh(
mkdir -p "$FOLDER" "$KEPT" && rm -rf "$FOLDER"
if [ -d "$KEPT/tree" ]; then mv "$KEPT/tree" "$FOLDER"; else mkdir "$FOLDER"; rm -f "$KEPT/index"; fi
cd "$FOLDER"
rm -rf .git
git init -q --template= .
git remote add origin "$URL"
git config "url.file://$ORIGIN.insteadOf" "$URL"
echo "$ORIGIN/objects" >.git/objects/info/alternates
case $DEPTH in
  0) git fetch -q origin '+refs/heads/*:refs/remotes/origin/*' ;;
  1) echo "$STORE/objects" >.git/objects/info/alternates
     git -C "$ORIGIN" cat-file commit "$COMMIT" | git hash-object -t commit -w --stdin >.git/shallow ;;
  2) git rev-parse "$COMMIT^@" >.git/shallow ;;
  *) git rev-list --max-parents=0 "$COMMIT" >.git/shallow ;;
esac
[ -z "$REF" ] || git update-ref "$REF" "$COMMIT"
[ ! -f "$KEPT/index" ] || mv "$KEPT/index" .git/index
[ -z "$SPARSE" ] || printf '%s\n' "$SPARSE" | git sparse-checkout set "$CONE" --skip-checks --stdin
git checkout -qf ${BRANCH:+-B "$BRANCH"} "$COMMIT"
git clean -qffdx
[ -n "$SPARSE" ] || ln .git/index "$KEPT/index"
)sh";

// Stands in for the runner's download of an action's repository.
inline constexpr std::string_view kExportScript = R"sh(
rm -rf "$FOLDER" && mkdir -p "$FOLDER" && cd "$FOLDER"
GIT_INDEX_FILE=$FOLDER.index git --git-dir="$ORIGIN" --work-tree=. read-tree --reset -u "$COMMIT"
)sh";

// Empties the folder $JOB for the next job. Its arguments are pairs of a checkout and the folder to
// keep it in.
inline constexpr std::string_view kTidyScript = R"sh(
chmod u+rwx "$JOB" && cd "$JOB"
while [ $# -gt 0 ]; do
  if [ -d "$1" ] && [ ! -L "$1" ] && [ -f "$2/index" ] && [ ! -e "$2/tree" ]; then mv "$1" "$2/tree" || :; fi
  shift 2
done
find . -mindepth 1 -delete 2>/dev/null || { chmod -R u+rwx .; find . -mindepth 1 -delete; }
mkdir -p "$HOME" "$RUNNER_TEMP" "$TMPDIR" "$GITHUB_WORKSPACE"
)sh";

// Stands in for gh, and can only list a pull request's files. It signals any other request by
// looking for kOtherQuestion in the folder of missing programs.
inline constexpr std::string_view kOtherQuestion = "another-question";
inline constexpr std::string_view kGhScript = R"sh(#!/bin/sh
root=${0%/bin/gh}
refuse() { [ -e "$root/missing/another-question" ]; exit 1; }
read -r number repository <"$root/facts/pull"
words= filter=. page='.[:30]'
while [ $# -gt 0 ]; do
  case $1 in
    --jq | -q) filter=$2; shift ;;
    --jq=*) filter=${1#*=} ;;
    -H | --header) shift ;;
    -X | --method) [ "$2" = GET ] || refuse; shift ;;
    --json=*) words="$words --json ${1#*=}" ;;
    -R | --repo) [ "$2" = "$repository" ] || refuse; shift ;;
    --paginate) page=. ;;
    *'?per_page=100') words="$words ${1%\?*}"; [ "$page" = . ] || page='.[:100]' ;;
    *) words="$words $1" ;;
  esac
  shift
done
case $words in
  " api repos/$repository/pulls/$number/files" | " api /repos/$repository/pulls/$number/files" | \
    " api repos/{owner}/{repo}/pulls/$number/files") shape=$page ;;
  " pr view $number --json files") shape='{files: .[:100] | map({path: .filename, additions, deletions})}' ;;
  " pr diff $number --name-only" | " pr diff --name-only $number") shape=. filter='.[].filename' ;;
  *) refuse ;;
esac
jq "$shape" "$root/facts/files.json" | jq -cr "$filter"
)sh";

// What a step's git command depends on.
struct GitQuestion {
  enum class About {
    kTree,
    kChanges,   // Which files the event changes.
    kMessages,  // The changed files and the commit messages.
    kHistory,   // Anything else, which no made-up commit can tell.
  };

  std::string verb;
  About about = About::kHistory;
};

// Classifies a git command by the arguments after "git". Without history, only HEAD exists.
GitQuestion QuestionOf(std::span<const std::string> arguments, bool has_history);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_STAND_INS_H_
