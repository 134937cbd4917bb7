// Models the outputs of dorny/paths-filter.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/glob/picomatch.h"
#include "lib/steps/actions.h"
#include "lib/steps/change_filter.h"
#include "lib/yaml/document.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Condition;
using expr::Value;
using glob::Picomatch;

constexpr Version kWithQuantifier = {3, 0, 2};
constexpr Version kWithMergeGroups = {4, 0, 1};
constexpr Version kWithExcludes = {4, 0, 3};

constexpr size_t kMostFilesFromApi = 3000;

// The action treats a renamed file as one deleted file and one added file.
std::string_view TypeOf(ChangeKind kind) {
  switch (kind) {
    case ChangeKind::kAdded:
    case ChangeKind::kRenamedTo:
      return "added";
    case ChangeKind::kDeleted:
    case ChangeKind::kRenamedFrom:
      return "deleted";
    case ChangeKind::kModified:
      return "modified";
    case ChangeKind::kTypeChanged:
      break;
  }
  return "changed";
}

// A file passes if it has one of the change types, where there are any, and matches some glob.
struct Rule {
  bool Passes(const std::string& file, ChangeKind kind) const {
    return (types.empty() || Contains(types, TypeOf(kind))) &&
           std::ranges::any_of(globs, [&](const Picomatch& glob) { return glob.Matches(file); });
  }

  std::string Spelled() const {
    return absl::StrCat(absl::StrJoin(types, "|"), types.empty() ? "" : ": ",
                        JoinMapped(globs, " or ", [](const Picomatch& glob) {
                          return expr::Describe(Value::String(glob.text()));
                        }));
  }

  std::vector<std::string> types;
  std::vector<Picomatch> globs;
};

// A file matches if it passes all of `required`, and one of `alternatives` if there are any.
struct Filter {
  bool Matches(const std::string& file, ChangeKind kind) const {
    const auto passes = [&](const Rule& rule) { return rule.Passes(file, kind); };
    return (alternatives.empty() || std::ranges::any_of(alternatives, passes)) &&
           std::ranges::all_of(required, passes);
  }

  // Describes, for each alternative, all the rules that a file must pass. The same file must pass
  // them all, so they cannot be split into separate conditions.
  std::vector<std::string> Ways() const {
    const std::string rest = JoinMapped(required, ", ", &Rule::Spelled);
    if (alternatives.empty()) return {rest};
    if (!required.empty() && alternatives.size() + required.size() > kMostPatternsApart)
      return {absl::StrCat(JoinMapped(alternatives, "; ", &Rule::Spelled), ", ", rest)};
    return Mapped(alternatives, [&](const Rule& rule) {
      return absl::StrCat(rule.Spelled(), rest.empty() ? "" : ", ", rest);
    });
  }

  std::string name;
  Location location;
  std::vector<Rule> alternatives;
  std::vector<Rule> required;
};

bool ReadGlobs(const yaml::Node& node, Rule& rule) {
  for (const yaml::Node* leaf : Flattened(node)) {
    if (!leaf->value.is_string()) return false;
    std::optional<Picomatch> glob =
        Picomatch::Parse(leaf->value.string(), Picomatch::Extglobs::kOn);
    if (!glob) return false;
    rule.globs.push_back(*std::move(glob));
  }
  return !rule.globs.empty();
}

bool ReadRules(const yaml::Node& node, std::vector<Rule>& rules) {
  for (const yaml::Node* leaf : Flattened(node)) {
    if (leaf->is_scalar() && !ReadGlobs(*leaf, rules.emplace_back())) return false;
    for (const yaml::Node::Entry& entry : leaf->entries) {
      Rule& rule = rules.emplace_back();
      for (const std::string_view type : absl::StrSplit(entry.name, '|', absl::SkipWhitespace()))
        rule.types.push_back(absl::AsciiStrToLower(absl::StripAsciiWhitespace(type)));
      if (rule.types.empty() || entry.name == "<<" || !ReadGlobs(*entry.value, rule)) return false;
    }
  }
  return !rules.empty();
}

bool Quantify(const std::vector<Rule>& rules, std::string_view quantifier, Filter& filter) {
  if (quantifier == "every") {
    filter.required = rules;
    return true;
  }
  for (const Rule& rule : rules) {
    for (const Picomatch& glob : rule.globs) {
      const bool excludes = quantifier == "some-with-excludes" && glob.negated();
      // Not modelled: an exclusion for some change types, and one that leaves nothing included.
      if (excludes && !rule.types.empty()) return false;
      (excludes ? filter.required : filter.alternatives).push_back({rule.types, {glob}});
    }
  }
  return !filter.alternatives.empty();
}

std::optional<std::string> ReadQuantifier(const ActionCall& call, Version version) {
  const Value input = TrimmedInput(call, "predicate-quantifier");
  if (version < kWithQuantifier || IsText(input, "") || IsText(input, "some")) return "some";
  if (IsText(input, "every") || (version >= kWithExcludes && IsText(input, "some-with-excludes")))
    return input.string();
  return std::nullopt;
}

std::optional<std::vector<Filter>> ReadFilters(const ActionCall& call, Version version) {
  const Value input = TrimmedInput(call, "filters");
  const std::optional<std::string> quantifier = ReadQuantifier(call, version);
  if (!input.is_string() || !quantifier) return std::nullopt;
  std::vector<Filter> filters;
  const auto read = [&](const std::string& name, const yaml::Node& node, Location location) {
    std::vector<Rule> rules;
    filters.push_back({name, location});
    return ReadRules(node, rules) && Quantify(rules, *quantifier, filters.back());
  };
  if (input.string().find_first_of("\n:") != std::string::npos) {
    if (!ReadFiltersInInput(input, read)) return std::nullopt;
  } else {
    const SourceFile* file = ReadWorkspaceFile(call, input.string());
    if (file == nullptr || !ReadFiltersInFile(*file, read)) return std::nullopt;
  }
  return filters;
}

// The refs and commits of the `github` context are never HEAD.
bool MayBeHead(const Value& base) {
  if (base.is_string()) return base.string() == "HEAD";
  return absl::StrContains(expr::Describe(base), "HEAD") ||
         std::ranges::any_of(expr::SourcesOf(base), [](const auto& source) {
           return !source->name.starts_with("github.");
         });
}

bool SurelyHasToken(const ActionCall& call) {
  const Value token = TrimmedInput(call, "token");
  return call.inputs.Find("token") == nullptr || expr::Truth(token).is_true() ||
         HasWord("github.token secrets.github_token", absl::AsciiStrToLower(expr::Describe(token)));
}

bool NamesPushedBranch(const ActionCall& call, const Value& name) {
  return expr::Describe(name) == expr::Describe(GithubValue(call, "ref")) ||
         expr::Describe(name) == expr::Describe(GithubValue(call, "ref_name"));
}

// Only a push to `base` is compared with what it replaced. Other branches are compared with `base`.
bool ComparesPush(const ActionCall& call, const Value& base, const Value& ref) {
  if (!IsText(GithubValue(call, "ref_type"), "branch")) return false;
  if (!IsText(ref, "") && !NamesPushedBranch(call, ref)) return false;
  if (IsText(base, ""))
    return NamesPushedBranch(call, GithubValue(call, "event.repository.default_branch"));
  return NamesPushedBranch(call, base) ||
         expr::Describe(base) == expr::Describe(GithubValue(call, "event.before"));
}

std::optional<ChangeSet> FindChanges(const ActionCall& call, Version version) {
  const Value base = TrimmedInput(call, "base");
  const Value ref = TrimmedInput(call, "ref");
  const Value event = GithubValue(call, "event_name");
  // HEAD means what earlier steps have edited, which differs from job to job.
  if (MayBeHead(base)) return std::nullopt;
  bool given = false;
  if (event.is_string() &&
      HasWord("pull_request pull_request_review pull_request_review_comment", event.string())) {
    given = SurelyHasToken(call) || IsText(base, "");
  } else if (IsText(event, "pull_request_target")) {
    if (IsText(TrimmedInput(call, "token"), "") && !SurelyHasToken(call)) return std::nullopt;
    given = true;
  } else if (IsText(event, "push")) {
    given = ComparesPush(call, base, ref);
  } else if (IsText(event, "merge_group")) {
    given = version >= kWithMergeGroups && IsText(base, "") && IsText(ref, "");
  }
  if (given) return ChangeSet::Given(call);
  return ChangeSet::Other(call, "paths-filter", std::array<std::string_view, 2>{"base", "ref"});
}

std::string QuotedForShell(std::string_view name) {
  static constexpr LazyRE2 kSafe = {R"([\w,.+:@%/-]*)"};
  static constexpr LazyRE2 kSafeInDoubleQuotes = {R"([\w,.+:@%/'\p{Zs}-]*)"};
  if (RE2::FullMatch(name, *kSafe)) return std::string(name);
  if (!absl::StrContains(name, '\'')) return absl::StrCat("'", name, "'");
  if (RE2::FullMatch(name, *kSafeInDoubleQuotes)) return absl::StrCat("\"", name, "\"");
  const std::vector<std::string_view> pieces = absl::StrSplit(name, '\'');
  return JoinMapped(pieces, "\\'", QuotedForShell);
}

std::string QuotedForCsv(const std::string& name) {
  static constexpr LazyRE2 kSafe = {R"([\w.+:@%/-]*)"};
  return RE2::FullMatch(name, *kSafe) ? name : absl::StrCat("\"", expr::Doubled(name, '"'), "\"");
}

std::string Escaped(std::string name) {
  static constexpr LazyRE2 kUnsafe = {R"([^\w,.+:@%/-])"};
  RE2::GlobalReplace(&name, *kUnsafe, R"(\\\0)");
  return name;
}

std::string Listed(const std::vector<std::string>& names, std::string_view format) {
  if (format == "json") return JsonList(names);
  if (format == "csv") return JoinMapped(names, ",", QuotedForCsv);
  return format == "shell" ? JoinMapped(names, " ", QuotedForShell)
                           : JoinMapped(names, " ", Escaped);
}

// These two functions return the value of the output `changes`.
Value SetKnownOutputs(const std::vector<Filter>& filters, const ChangeSet& files,
                      std::string_view format, ActionResult& result) {
  std::vector<std::string> matched;
  for (const Filter& filter : filters) {
    std::vector<std::string> matches;
    for (const auto& [file, kind] : files.changes().kinds()) {
      if (filter.Matches(file, kind)) matches.push_back(file);
    }
    if (!matches.empty()) matched.push_back(filter.name);
    const auto set = [&](std::string_view suffix, const Value& value) {
      const std::string name = absl::StrCat(filter.name, suffix);
      result.outputs.Set(name, value.At(filter.location));
      result.reasons.emplace_back(
          name, MatchReason("filter " + Quote(filter.name), matches, filter.location));
    };
    set("", TrueOrFalse(!matches.empty()));
    set("_count", Value::Of(absl::StrCat(matches.size())));
    if (format != "none") set("_files", Value::Of(Listed(matches, format)));
    if (FindByName(filters, "changes") == nullptr)
      result.reasons.emplace_back(std::pair("changes", result.reasons.back().second));
  }
  return Value::Of(JsonList(matched));
}

Value SetUnknownOutputs(const std::vector<Filter>& filters, const ChangeSet& files,
                        std::string_view format, ActionResult& result) {
  std::vector<std::string> spelled;
  for (const Filter& filter : filters) {
    const std::vector<std::string> ways = filter.Ways();
    const std::string all = absl::StrJoin(ways, "; ");
    spelled.push_back(absl::StrCat(filter.name, ": [", all, "]"));
    result.outputs.Set(filter.name, TrueOrFalse(Condition::Any(Mapped(ways, [&](const auto& way) {
                         return files.Term("touches", way);
                       }))));
    result.outputs.Set(filter.name + "_count", files.Text("touched_count", all));
    if (format != "none")
      result.outputs.Set(filter.name + "_files", files.Text(absl::StrCat("touched_", format), all));
  }
  return files.Text("touched_filters", absl::StrJoin(spelled, ", "));
}

std::optional<ActionResult> Run(const ActionCall& call, Version version) {
  const Value folder = TrimmedInput(call, "working-directory");
  const Value list = TrimmedInput(call, "list-files");
  if (!HasOnlyInputs(call,
                     "filters list-files predicate-quantifier base ref token initial-fetch-depth "
                     "working-directory") ||
      !(IsText(folder, "") || IsText(folder, ".")) || !list.is_string())
    return std::nullopt;
  const std::string format = list.string().empty() ? "none" : absl::AsciiStrToLower(list.string());
  const std::optional<std::vector<Filter>> filters = ReadFilters(call, version);
  const std::optional<ChangeSet> files = FindChanges(call, version);
  if (!HasWord("none csv json shell escape", format) || !filters || !files ||
      (files->known() && files->changes().paths().size() > kMostFilesFromApi))
    return std::nullopt;
  ActionResult result;
  const Value changes = files->known() ? SetKnownOutputs(*filters, *files, format, result)
                                       : SetUnknownOutputs(*filters, *files, format, result);
  if (FindByName(*filters, "changes") == nullptr) result.outputs.Set("changes", changes);
  return result;
}

}  // namespace

ActionModel PathsFilterModel() {
  return {
      .spans = {{{2, 11, 0}, {3, 0, 1}},
                {kWithQuantifier, {4, 0, 0}},
                {kWithMergeGroups, {4, 0, 2}},
                {kWithExcludes, {4, 0, 3}}},
      .refs = {{"v2", {2, 11, 1}},
               {"v3", {3, 0, 3}},
               {"v4", {4, 0, 3}},
               {"4512585405", {2, 11, 1}},
               {"de90cc6fb3", {3, 0, 2}},
               {"d1c1ffe024", {3, 0, 3}},
               {"fbd0ab8f3e", {4, 0, 1}},
               {"7b450fff21", {4, 0, 2}},
               {"ceb8a2b8f2", {4, 0, 3}}},
      .run = Run,
  };
}

}  // namespace muster::steps
