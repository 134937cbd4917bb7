#include "lib/sandbox/stand_ins.h"

#include <algorithm>
#include <span>
#include <string>

#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster::sandbox {

GitQuestion QuestionOf(std::span<const std::string> arguments, bool has_history) {
  using About = GitQuestion::About;
  while (!arguments.empty() && arguments[0].starts_with('-'))
    arguments = arguments.subspan(HasWord("-C -c", arguments[0]) && arguments.size() > 1 ? 2 : 1);
  if (arguments.empty()) return {"version", About::kTree};
  const std::string& verb = arguments[0];
  const auto has = [&](const LazyRE2& pattern) {
    return std::any_of(arguments.begin() + 1, std::ranges::find(arguments, "--"),
                       [&](const std::string& it) { return RE2::PartialMatch(it, *pattern); });
  };
  static const LazyRE2 kFurtherBack = {R"(refs/tags/|^v\d|~([2-9]|\d\d)|\^\^)"};
  static const LazyRE2 kOtherCommit = {
      R"(origin|FETCH_HEAD|refs/|\w[~^](\d|$|:)|\.\.|^[0-9a-f]{40})"};
  static const LazyRE2 kNamesAlone = {"^--(name-only|name-status|quiet|exit-code|raw)$"};
  static const LazyRE2 kRange = {R"(\.\.)"};

  if (HasWord("check-attr check-ignore config hash-object init ls-files status version", verb))
    return {verb, About::kTree};
  if (verb != "fetch" && has(kFurtherBack)) return {verb};
  if (HasWord("grep ls-tree rev-parse", verb))
    return {verb, has_history && has(kOtherCommit) ? About::kChanges : About::kTree};
  if (HasWord("log show", verb)) return {verb, About::kMessages};
  const bool compares = HasWord("cat-file diff-tree fetch merge-base", verb) ||
                        (verb == "diff" && has(kNamesAlone)) || (verb == "rev-list" && has(kRange));
  return {verb, compares ? About::kChanges : About::kHistory};
}

}  // namespace muster::sandbox
