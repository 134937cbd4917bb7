#include "lib/sandbox/stand_ins.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster::sandbox {
namespace {

using About = GitQuestion::About;

size_t CountOf(std::span<const std::string> texts, const LazyRE2& pattern) {
  return std::ranges::count_if(texts,
                               [&](const std::string& it) { return RE2::FullMatch(it, *pattern); });
}

// The short list of questions that need no real history. `words` are the arguments before "--" that
// are not options.
std::optional<About> WithoutHistory(const std::string& verb, std::span<const std::string> options,
                                    std::vector<std::string> words, bool has_history) {
  static const LazyRE2 kHead = {"(HEAD|@)(:.*)?"};
  static const LazyRE2 kFileOfHead = {"HEAD:.*"};
  static const LazyRE2 kNames = {"--(name-only|name-status|quiet)"};
  static const LazyRE2 kOnNames = {
      "-[rzM]|--(name-only|name-status|quiet|exit-code|diff-filter=.*|(find|no)-renames|relative.*|"
      "merge-base|no-(color|commit-id|ext-diff)|ignore-submodules.*)"};
  static const LazyRE2 kOnIds = {"-[eqt]|--(abbrev-ref|quiet|short.*|verify|(git|is|show)-.*)"};

  const bool on_ids = CountOf(options, kOnIds) == options.size();
  if (HasWord("check-attr check-ignore config fetch hash-object init ls-files status symbolic-ref",
              verb) ||
      (verb == "branch" && on_ids))
    return About::kTree;
  // The other words of these two are a pattern and paths.
  if (verb == "grep" && !words.empty()) words.erase(words.begin());
  if (verb == "ls-tree") words.resize(1);
  const bool of_head = !has_history || CountOf(words, kHead) == words.size();
  const bool of_files = !words.empty() && CountOf(words, kFileOfHead) == words.size();
  if ((of_head && HasWord("diff diff-index grep ls-tree", verb)) ||
      (of_files && HasWord("cat-file show", verb)))
    return About::kTree;
  if (on_ids && (HasWord("merge-base rev-parse", verb) || (verb == "cat-file" && !options.empty())))
    return of_head ? About::kTree : About::kChanges;
  if (HasWord("diff diff-index diff-tree", verb) && CountOf(options, kNames) > 0 &&
      CountOf(options, kOnNames) == options.size())
    return About::kChanges;
  return std::nullopt;
}

}  // namespace

GitQuestion QuestionOf(std::span<const std::string> arguments, bool has_history) {
  while (!arguments.empty() && arguments[0].starts_with('-'))
    arguments = arguments.subspan(HasWord("-C -c", arguments[0]) && arguments.size() > 1 ? 2 : 1);
  if (arguments.empty()) return {"--version", About::kTree};
  const std::string& verb = arguments[0];
  std::vector<std::string> options;
  std::vector<std::string> words;
  for (auto it = arguments.begin() + 1; it != arguments.end() && *it != "--"; ++it)
    (it->starts_with('-') ? options : words).push_back(*it);
  if (const std::optional<About> about = WithoutHistory(verb, options, words, has_history))
    return {verb, *about};

  static const LazyRE2 kBranches = {"--(all|branches|decorate|glob|remotes).*|.*%[dD].*"};
  static const LazyRE2 kTags = {"--tags|refs/tags.*"};
  const bool of_commits =
      HasWord(
          "blame cat-file checkout describe diff diff-index diff-tree grep log ls-tree merge-base "
          "rev-list rev-parse shortlog show tag",
          verb) ||
      (HasWord("for-each-ref ls-remote show-ref", verb) && CountOf(arguments, kTags) > 0);
  return {verb, of_commits && CountOf(options, kBranches) == 0 ? About::kHistory : About::kMore};
}

}  // namespace muster::sandbox
