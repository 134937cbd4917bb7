#include "lib/diff/keys.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/version.h"
#include "lib/base/wording.h"
#include "lib/diff/edits.h"
#include "lib/diff/matcher.h"
#include "lib/expr/value.h"
#include "lib/workflow/field_reader.h"
#include "lib/yaml/document.h"
#include "re2/re2.h"

namespace muster::diff {
namespace {

using yaml::Node;
using Path = std::vector<std::string>;
using Pair = std::pair<const Node*, const Node*>;

// The key that a plain value stands for, as `environment: x` does for `environment: {name: x}`.
constexpr auto kShortForms = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"concurrency", "group"}, {"container", "image"}, {"environment", "name"}});

// The values that an absent key has.
constexpr auto kDefaults =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"cancel-in-progress", "false"},
                                                                  {"continue-on-error", "false"},
                                                                  {"fail-fast", "true"},
                                                                  {"required", "false"}});

template <typename Table>
std::optional<std::string> LookUp(const Table& table, std::string_view key) {
  const auto found = std::ranges::find(table, key, [](const auto& it) { return it.first; });
  return found == table.end() ? std::nullopt : std::optional<std::string>(found->second);
}

constexpr size_t kLongestShown = 120;

// Returns a node on one line. Its `whole` content is for comparing, and the other for showing.
// White space around a value counts only in `env`.
std::string TextOf(const Node& node, bool whole, bool in_env = false) {
  if (node.is_scalar()) {
    const std::string text = expr::ToText(node.value);
    return whole && in_env ? text : std::string(absl::StripAsciiWhitespace(text));
  }
  if (node.is_sequence()) {
    const auto item = [&](const Node* it) { return TextOf(*it, whole); };
    return absl::StrCat("[", JoinMapped(node.items, ", ", item), "]");
  }
  std::vector<std::string> entries;
  for (const auto& [name, key, value] : node.entries) {
    if (whole || name != "description")
      entries.push_back(absl::StrCat(name, ": ", TextOf(*value, whole, name == "env" || in_env)));
  }
  if (whole) std::ranges::sort(entries);
  return absl::StrCat("{", absl::StrJoin(entries, ", "), "}");
}

// Returns the words of an `if`, which means the same with and without ${{ }}.
std::vector<std::string> WordsOfCondition(std::string_view text) {
  if (text.starts_with("${{") && text.find("}}") + 2 == text.size())
    text = text.substr(3, text.size() - 5);
  return absl::StrSplit(text, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
}

// Returns the entries of a mapping. Events may also be given as a list, or as one word.
std::vector<Node::Entry> EntriesOf(const Node* node, const Path& path) {
  static const Node kNull;
  if (node == nullptr || node->is_null()) return {};
  if (node->is_mapping()) return node->entries;
  if (path[0] != "on") return {{LookUp(kShortForms, path[0]).value_or(""), node, node}};
  return Mapped(node->is_scalar() ? std::vector{node} : node->items,
                [](const Node* it) { return Node::Entry{workflow::TextOf(it), it, &kNull}; });
}

// Whether the entries are compared one by one. Otherwise the value is edited as a whole.
bool HasParts(const Pair& nodes, const Path& path) {
  const auto both = [&](auto test) { return test(nodes.first) && test(nodes.second); };
  if (path.size() == 1 && (path[0] == "on" || LookUp(kShortForms, path[0]))) return true;
  if (!both([](const Node* it) { return it == nullptr || it->is_null() || it->is_mapping(); }))
    return false;
  return both([](const Node* it) { return it != nullptr; }) ||
         HasWord("defaults env inputs outputs run secrets services strategy with", path.back());
}

// Whether the order of a list's items has no meaning.
bool IsUnordered(const Path& path, std::span<const std::string> items) {
  // A later pattern overrides an earlier one.
  if (path[0] == "on") return std::ranges::none_of(items, [](auto& it) { return it[0] == '!'; });
  return path[0] == "needs" || path[0] == "runs-on" ||
         (path[0] == "strategy" && path.back() != "include");
}

std::vector<std::string> ItemsOf(const Node* node) {
  if (node == nullptr || node->is_null()) return {};
  return Mapped(node->is_sequence() ? node->items : std::vector{node},
                [](const Node* it) { return TextOf(*it, /*whole=*/false); });
}

std::string ActionOf(const Node* step) {
  const std::string uses = workflow::TextOf(step->Find("uses"));
  return uses.substr(0, uses.find('@'));
}

std::string StartOfScript(const Node* step, size_t count) {
  if (step->Find("name") != nullptr || step->Find("run") == nullptr) return "";
  const std::string script = ContentOf(step->Find("run"));
  std::vector<std::string_view> words = absl::StrSplit(script, absl::ByAnyChar(" \n"));
  words.resize(count, "");
  return "run " + absl::StrJoin(words, " ");
}

std::string FirstWordsOf(const Node* step) {
  const std::string name = ContentOf(step->Find("name"));
  const std::string script = ContentOf(step->Find("run"));
  if (name.empty() || script.empty()) return "";
  return absl::StrCat(name.substr(0, name.find(' ')), "\n",
                      script.substr(0, script.find_first_of(" \n")));
}

std::string TitleOf(const Node* step) {
  for (const std::string& title :
       {workflow::TextOf(step->Find("name")), ActionOf(step), workflow::TextOf(step->Find("id")),
        ContentOf(step->Find("run"))}) {
    if (!title.empty()) return Ellipsize(title.substr(0, title.find('\n')), 50);
  }
  return Ellipsize(ContentOf(step), 50);
}

bool DifferOnlyAtLineEnds(std::string a, std::string b) {
  static constexpr LazyRE2 kAtEnd = {R"(\s+\n)"};
  RE2::GlobalReplace(&a, *kAtEnd, "\n");
  RE2::GlobalReplace(&b, *kAtEnd, "\n");
  return a == b;
}

class KeyComparer {
 public:
  KeyComparer(const Written& before, const Written& after, const Owner& owner)
      : before_(*before.document), after_(*after.document), owner_(owner) {}

  std::vector<KeyEdit> edits() && { return std::move(edits_); }

  void CompareEntries(const Pair& nodes, const Path& path) {
    Matcher<Node::Entry> matcher(EntriesOf(nodes.first, path), EntriesOf(nodes.second, path));
    matcher.PairBy([](const Node::Entry& it) { return it.name; });
    if (path == Path{"strategy", "matrix"} ||
        (path.size() == 3 && path[0] == "on" && path[2] == "inputs")) {
      matcher.PairBy([](const Node::Entry& it) { return ContentOf(it.value); },
                     Matcher<Node::Entry>::Ties::kLeftUnpaired);
    }
    const auto [pairs, removed, added] = matcher.Finish();
    const auto compare = [&](const std::string& key, const Node* before, const Node* after) {
      Path inner = path;
      inner.push_back(key);
      if (!path.empty() || !owner_.job.empty() || key != "jobs") Compare({before, after}, inner);
    };
    for (const Node::Entry& it : removed) compare(it.name, it.value, nullptr);
    for (const auto& [was, is] : pairs) {
      compare(is.name, was.value, is.value);
      if (was.name == is.name) continue;
      KeyEdit& edit = edits_.emplace_back(EditOf({was.value, is.value}, path));
      edit.path.push_back(is.name);
      edit.old_name = was.name;
    }
    for (const Node::Entry& it : added) compare(it.name, nullptr, it.value);
  }

 private:
  void Compare(const Pair& nodes, const Path& path) {
    const auto& [before, after] = nodes;
    const bool in_env = Contains(path, "env");
    if (before != nullptr && after != nullptr &&
        TextOf(*before, /*whole=*/true, in_env) == TextOf(*after, /*whole=*/true, in_env))
      return;
    if (path == Path{"steps"} && before != nullptr && after != nullptr) {
      CompareSteps(*before, *after);
    } else if (HasParts(nodes, path)) {
      CompareEntries(nodes, path);
    } else if (KeyEdit edit = EditOf(nodes, path); Refine(nodes, edit)) {
      edits_.push_back(std::move(edit));
    }
  }

  KeyEdit EditOf(const Pair& nodes, const Path& path) const {
    KeyEdit edit{owner_, path, step_};
    const auto read = [&](const Node* node, std::optional<std::string>& text, Location& at) {
      text = node == nullptr ? LookUp(kDefaults, path.back()) : TextOf(*node, /*whole=*/false);
      if (node == nullptr) return;
      at = node->location;
      edit.is_long |= absl::StrContains(*text, '\n') || path == Path{"steps"} ||
                      path.back() == "description" ||
                      (node->is_mapping() && text->size() > kLongestShown);
    };
    read(nodes.first, edit.before, edit.was_at);
    read(nodes.second, edit.after, edit.location);
    edit.is_only_white_space = edit.before && edit.after && nodes.first != nullptr &&
                               nodes.first->is_scalar() &&
                               DifferOnlyAtLineEnds(*edit.before, *edit.after);
    return edit;
  }

  // Finds the part of the value that differs. Returns false if only the spelling does.
  bool Refine(const Pair& nodes, KeyEdit& edit) const {
    const auto is_list = [](const Node* it) { return it != nullptr && it->is_sequence(); };
    if (edit.path.back() == "if") {
      RefineCondition(edit);
    } else if (edit.path == Path{"needs"} ||
               ((is_list(nodes.first) || is_list(nodes.second)) && edit.path[0] != "steps")) {
      const std::vector<std::string> before = ItemsOf(nodes.first);
      const std::vector<std::string> after = ItemsOf(nodes.second);
      if (edit.path[0] == "runs-on" && std::ranges::is_permutation(before, after, EqualsFolded))
        return false;
      // An axis comes or goes as a whole.
      if (edit.IsUnder({"strategy", "matrix"}) && !HasWord("include exclude", edit.path.back()) &&
          !(is_list(nodes.first) && is_list(nodes.second)))
        return true;
      SetItems(before, after, edit);
      return !edit.added.empty() || !edit.removed.empty() ||
             (before != after && !IsUnordered(edit.path, after));
    } else if (edit.path.back() == "uses") {
      ShowVersions(edit);
      return true;
    } else if (edit.is_long && edit.path[0] == "with" && edit.before && edit.after) {
      SetItems(LinesOf(*edit.before), LinesOf(*edit.after), edit);
    }
    return edit.before != edit.after || Contains(edit.path, "env") ||
           (nodes.first != nullptr && nodes.first->is_mapping());
  }

  static std::vector<std::string> LinesOf(std::string_view text) {
    std::vector<std::string> lines = absl::StrSplit(text, '\n', absl::SkipWhitespace());
    for (std::string& line : lines) absl::StripAsciiWhitespace(&line);
    return lines;
  }

  static void SetItems(std::span<const std::string> before, std::span<const std::string> after,
                       KeyEdit& edit) {
    edit.added = Missing(after, before);
    edit.removed = Missing(before, after);
  }

  static void RefineCondition(KeyEdit& edit) {
    const std::vector<std::string> before = WordsOfCondition(edit.before.value_or(""));
    const std::vector<std::string> after = WordsOfCondition(edit.after.value_or(""));
    edit.is_long = false;
    if (edit.before) edit.before = absl::StrJoin(before, " ");
    if (edit.after) edit.after = absl::StrJoin(after, " ");
    if (before.empty() || after.empty()) return;
    // If words were only put in or taken out at one place, those words are the edit.
    const bool grows = after.size() > before.size();
    const std::span<const std::string> longer = grows ? after : before;
    const std::span<const std::string> shorter = grows ? before : after;
    const size_t head = std::ranges::mismatch(shorter, longer).in1 - shorter.begin();
    const std::span<const std::string> extra = longer.subspan(head, longer.size() - shorter.size());
    if (!extra.empty() &&
        std::ranges::equal(shorter.subspan(head), longer.subspan(head + extra.size())))
      (grows ? edit.added : edit.removed) = {absl::StrJoin(extra, " ")};
  }

  // Shows a pinned commit as the version in the comment beside it, or else as a short id. It shows
  // both if the other side is not pinned.
  void ShowVersions(KeyEdit& edit) const {
    static constexpr LazyRE2 kPinned = {"(.*@)([0-9a-f]{7})[0-9a-f]{33}"};
    static constexpr LazyRE2 kVersion = {R"(\b(v?\d+(?:\.\w+)*)\b)"};
    const auto is_pinned = [](const std::optional<std::string>& uses) {
      return RE2::FullMatch(uses.value_or(""), *kPinned);
    };
    const bool pins = is_pinned(edit.before) != is_pinned(edit.after);
    const auto shown = [&](const std::optional<std::string>& uses, std::string_view comment) {
      std::string name;
      std::string ref;
      if (!uses || !RE2::FullMatch(*uses, *kPinned, &name, &ref)) return uses;
      std::string version;
      if (!RE2::PartialMatch(comment, *kVersion, &version)) return std::optional(name + ref);
      return std::optional(pins ? absl::StrCat(name, ref, " # ", version) : name + version);
    };
    const std::optional<std::string> before =
        shown(edit.before, before_.CommentOn(edit.was_at.line()).text());
    const std::optional<std::string> after =
        shown(edit.after, after_.CommentOn(edit.location.line()).text());
    edit.before = before != after ? before : shown(edit.before, "");
    edit.after = before != after ? after : shown(edit.after, "");
  }

  void CompareSteps(const Node& before, const Node& after) {
    Matcher<const Node*> matcher(before.items, after.items);
    matcher.PairBy(ContentOf);
    for (const char* key : {"id", "name", "run"})
      matcher.PairBy([&](const Node* step) { return ContentOf(step->Find(key)); });
    matcher.PairBy(ActionOf);
    // Scripts with no name are told apart by their first two words, and then by their first.
    for (const size_t words : {2, 1})
      matcher.PairBy([&](const Node* step) { return StartOfScript(step, words); });
    matcher.PairBy([](const Node* step) { return StartOfScript(step, 0); },
                   Matcher<const Node*>::Ties::kLeftUnpaired);
    // A step that is renamed and edited still starts both with the same words.
    matcher.PairBy(FirstWordsOf, Matcher<const Node*>::Ties::kLeftUnpaired);
    const auto [pairs, removed, added] = matcher.Finish();
    const Path path = {"steps"};
    for (const Node* step : removed) {
      step_ = TitleOf(step);
      edits_.push_back(EditOf({step, nullptr}, path));
    }
    for (const Node* step : added) {
      step_ = TitleOf(step);
      edits_.push_back(EditOf({nullptr, step}, path));
    }
    for (const Pair& steps : pairs) {
      step_ = TitleOf(steps.second);
      if (steps.first->is_mapping() && steps.second->is_mapping()) CompareEntries(steps, path);
    }
    step_.clear();
    if (!matcher.KeepsOrder()) edits_.push_back(EditOf({&before, &after}, path));
  }

  const yaml::Document& before_;
  const yaml::Document& after_;
  const Owner& owner_;
  std::string step_;
  std::vector<KeyEdit> edits_;
};

}  // namespace

std::string KeyEdit::Signature() const {
  const std::string key = absl::StrJoin(path, ".");
  if (!added.empty() || !removed.empty())
    return absl::StrCat(key, "\n+", absl::StrJoin(added, "\n"), "\n-",
                        absl::StrJoin(removed, "\n"));
  if (is_long) return absl::StrCat(key, before ? "\nbefore" : "", after ? "\nafter" : "");
  return absl::StrCat(key, "\n", before.value_or(""), "\n", after.value_or(""));
}

std::string ContentOf(const yaml::Node* node) {
  return node == nullptr ? "" : TextOf(*node, /*whole=*/true);
}

std::vector<KeyEdit> CompareKeys(const Written& before, const Written& after, const Owner& owner) {
  if (!before.node->is_mapping() || !after.node->is_mapping()) return {};
  KeyComparer comparer(before, after, owner);
  comparer.CompareEntries({before.node, after.node}, {});
  return std::move(comparer).edits();
}

}  // namespace muster::diff
