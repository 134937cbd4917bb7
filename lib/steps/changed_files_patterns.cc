#include "lib/steps/changed_files_patterns.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/glob/picomatch.h"
#include "lib/steps/actions.h"
#include "lib/steps/change_filter.h"
#include "lib/yaml/document.h"

namespace muster::steps {
namespace {

using expr::Value;
using glob::Picomatch;

// Each function returns false if what it reads is unknown or not modelled.
class Reader {
 public:
  Reader(const ActionCall& call, const PatternRules& rules) : call_(call), rules_(rules) {}

  std::optional<std::vector<PatternList>> Read() && {
    if (!ReadPlain("files") || !ReadPlain("files_ignore") || !ReadKeyed("files_yaml") ||
        !ReadKeyed("files_ignore_yaml"))
      return std::nullopt;
    if (rules_.negations_first) std::ranges::stable_partition(plain_.globs, &Picomatch::negated);
    if (rules_.rewrites)
      std::ranges::stable_partition(plain_.globs, [](const auto& it) { return it.text() == "**"; });
    if (lists_.empty() || !plain_.globs.empty()) lists_.insert(lists_.begin(), std::move(plain_));
    return std::move(lists_);
  }

 private:
  static bool Add(std::string_view input, std::string pattern, PatternList& list) {
    if (absl::StrContains(input, "ignore") && !pattern.starts_with('!')) pattern.insert(0, "!");
    std::optional<Picomatch> glob = Picomatch::Parse(pattern, Picomatch::Extglobs::kOff);
    if (!glob) return false;
    list.globs.push_back(*std::move(glob));
    return true;
  }

  bool ForEachPiece(std::string_view input, absl::FunctionRef<bool(std::string_view)> read) const {
    const Value text = TrimmedInput(call_, input);
    if (IsText(text, "")) return true;
    const Value* given = call_.inputs.Find(absl::StrCat(input, "_separator"));
    const Value separator = given != nullptr ? *given : Value::String("\n");
    if (!text.is_string() || !separator.is_string() || separator.string().empty()) return false;
    const std::vector<std::string_view> pieces =
        absl::StrSplit(text.string(), separator.string(), absl::SkipEmpty());
    return std::ranges::all_of(pieces, read);
  }

  bool ForEachFile(std::string_view input, absl::FunctionRef<bool(const SourceFile&)> read) const {
    return ForEachPiece(absl::StrCat(input, "_from_source_file"), [&](std::string_view path) {
      const SourceFile* file = ReadWorkspaceFile(call_, path);
      return file != nullptr && read(*file);
    });
  }

  bool ReadPlain(std::string_view input) {
    const auto add = [&](std::string_view pattern, Location location) {
      if (plain_.globs.empty()) plain_.location = location;
      const bool folder = rules_.rewrites && pattern.ends_with('/');
      return Add(input, absl::StrCat(pattern, folder ? "**" : ""), plain_);
    };
    const Location origin = TrimmedInput(call_, input).origin();
    return ForEachPiece(input, [&](std::string_view pattern) { return add(pattern, origin); }) &&
           ForEachFile(input, [&](const SourceFile& file) {
             const std::vector<std::string_view> lines =
                 absl::StrSplit(file.text(), absl::ByAnyChar("\r\n"), absl::SkipEmpty());
             return std::ranges::all_of(lines, [&](std::string_view line) {
               return line.starts_with('#') || add(line, {&file});
             });
           });
  }

  bool ReadKeyed(std::string_view input) {
    const auto read = [&](const std::string& name, const yaml::Node& node, Location location) {
      // Only paths-filter is known to take a list for a mapping.
      return name != "0" && ReadKey(input, name, node, location);
    };
    const Value text = TrimmedInput(call_, input);
    if (!IsText(text, "")) {
      // Releases that replace a key's list differ in whether they use this input at all.
      if (!rules_.appends_to_key && input == "files_ignore_yaml") return false;
      if (!text.is_string() || !ReadFiltersInInput(text, read)) return false;
    }
    return ForEachFile(input,
                       [&](const SourceFile& file) { return ReadFiltersInFile(file, read); });
  }

  bool ReadKey(std::string_view input, const std::string& name, const yaml::Node& node,
               Location location) {
    PatternList* list = FindByName(lists_, name);
    if (list == nullptr) list = &lists_.emplace_back(PatternList{name, location});
    if (!rules_.appends_to_key) *list = {name, location};
    std::vector<std::string_view> patterns;
    for (const yaml::Node* leaf : Flattened(node)) {
      if (!leaf->value.is_string()) return false;
      patterns.emplace_back(leaf->value.string());
    }
    if (node.is_scalar()) {
      const std::string_view text = patterns.front();
      patterns = absl::StrSplit(
          absl::StrContains(text, '\n') ? text : absl::StripAsciiWhitespace(text), '\n');
    }
    for (const std::string_view pattern : patterns) {
      if (!absl::StripAsciiWhitespace(pattern).empty() && !Add(input, std::string(pattern), *list))
        return false;
    }
    return !list->globs.empty();
  }

  const ActionCall& call_;
  const PatternRules& rules_;
  PatternList plain_ = {.location = call_.location};
  std::vector<PatternList> lists_;
};

}  // namespace

std::vector<std::string> PatternList::Select(const std::vector<std::string>& files) const {
  const bool all_start_in = std::ranges::all_of(globs, &Picomatch::negated);
  std::vector<std::pair<size_t, std::string>> selected;  // With the pattern that first added it.
  for (const std::string& file : files) {
    bool in = all_start_in;
    size_t first = globs.size();
    for (size_t i = 0; i < globs.size(); ++i) {
      if (globs[i].Matches(file) == globs[i].negated()) continue;
      in = !globs[i].negated();
      if (in) first = std::min(first, i);
    }
    if (in) selected.emplace_back(first, file);
  }
  std::ranges::stable_sort(selected, {}, &std::pair<size_t, std::string>::first);
  return Mapped(selected, &std::pair<size_t, std::string>::second);
}

std::vector<std::string> PatternList::Ways() const {
  const auto quote = [](const Picomatch& it) { return expr::Describe(Value::String(it.text())); };
  if (globs.size() > kMostPatternsApart && std::ranges::any_of(globs, &Picomatch::negated))
    return {JoinMapped(globs, "; ", quote)};
  std::vector<std::string> ways;
  std::string removed;
  for (const Picomatch& glob : std::views::reverse(globs)) {
    const std::string quoted = quote(glob);
    if (glob.negated()) {
      removed = absl::StrCat(", ", quoted, removed);
    } else {
      ways.push_back(quoted + removed);
    }
  }
  if (ways.empty()) ways.push_back("'**'" + removed);
  std::ranges::reverse(ways);
  return ways;
}

std::optional<std::vector<PatternList>> ReadPatternLists(const ActionCall& call,
                                                         const PatternRules& rules) {
  return Reader(call, rules).Read();
}

}  // namespace muster::steps
