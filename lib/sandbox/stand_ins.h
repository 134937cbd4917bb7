// Shell scripts that stand in for a runner's checkout, `date` and `gh`, and the rules for which git
// commands they can answer. The scripts run confined too, since they work in folders that a step
// may have changed.

#ifndef MUSTER_LIB_SANDBOX_STAND_INS_H_
#define MUSTER_LIB_SANDBOX_STAND_INS_H_

#include <span>
#include <string>
#include <string_view>

namespace muster::sandbox {

// Makes $KEPT/tree hold $CONTENT. It writes only the files that differ from what the tree holds.
inline constexpr std::string_view kCheckoutScript = R"sh(
mkdir -p "$KEPT/tree" && chmod u+rwx "$KEPT/tree" && cd "$KEPT/tree"
export GIT_DIR="$KEPT/git" GIT_WORK_TREE=.
[ -z "$SPARSE" ] || printf '%s\n' "$SPARSE" | git sparse-checkout set "$CONE" --skip-checks --stdin
git diff-index --cached --quiet "$CONTENT" -- '*.gitattributes' || rm -f "$GIT_DIR/index"
update() { git -c checkout.workers=2 read-tree --reset -u "$CONTENT" && git clean -qffdx; }
update 2>/dev/null || { chmod -R u+rwX . && update; }
)sh";

// Stands in for date, whose clock differs between the two runs. $0 is the real program.
inline constexpr std::string_view kDateScript = R"sh(#!/bin/sh
read -r now <"$${0%/bin/date}/facts/now"
exec '$0' -d "$$now" "$$@"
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
  " pr view $number --json files") shape='{files: .[:100] | map({path: .filename, additions, deletions,
    changeType: (.status | ascii_upcase | sub("REMOVED"; "DELETED"))})}' ;;
  " pr diff $number --name-only" | " pr diff --name-only $number") shape=. filter='.[].filename' ;;
  *) refuse ;;
esac
jq "$shape" "$root/facts/files.json" | jq -cr "$filter"
)sh";

// What a step's git command depends on.
struct GitQuestion {
  enum class About {
    kTree,
    kChanges,  // Which files the event changes.
    kHistory,  // Commits, their contents and tags, which nothing made up can tell.
    kMore,     // Anything else, such as other branches.
  };

  std::string verb;
  About about = About::kMore;
};

// Classifies a git command by the arguments after "git". Without history, only HEAD exists.
GitQuestion QuestionOf(std::span<const std::string> arguments, bool has_history);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_STAND_INS_H_
