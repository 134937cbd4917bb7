#include "lib/steps/change_filter.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/functions.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/glob/picomatch.h"
#include "lib/plan/definition.h"
#include "lib/steps/actions.h"
#include "lib/steps/changed_files_patterns.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/scalar.h"
#include "re2/re2.h"

namespace muster::steps {

using expr::Value;
using glob::Picomatch;

bool HasOnlyInputs(const ActionCall& call, std::string_view names) {
  return !call.inputs.rest && std::ranges::all_of(call.inputs.members, [&](const auto& input) {
    return HasWord(names, absl::AsciiStrToLower(input.name));
  });
}

Value TrimmedInput(const ActionCall& call, std::string_view name) {
  const Value* input = call.inputs.Find(name);
  if (input == nullptr) return Value::String("");
  if (!input->is_string()) return *input;
  return Value::String(absl::StripAsciiWhitespace(input->string())).At(input->origin());
}

Value GithubValue(const ActionCall& call, std::string_view path) {
  Value value = call.github;
  for (const std::string_view key : absl::StrSplit(path, '.'))
    value = expr::Index(value, Value::String(key));
  return value;
}

bool IsText(const Value& value, std::string_view text) {
  return value.is_string() && value.string() == text;
}

const SourceFile* ReadWorkspaceFile(const ActionCall& call, std::string_view path) {
  const std::string normal = std::filesystem::path(path).lexically_normal().string();
  return normal.empty() || LeadsOut(normal) ? nullptr : call.read(normal);
}

bool ReadFiltersInFile(const SourceFile& file, FilterReader read) {
  // JavaScript puts names that are numbers first, and its YAML has dates and merge keys.
  static constexpr LazyRE2 kOddName = {R"((?s)[\d_.:+-]*|<<|__proto__|.*[[:cntrl:]].*)"};
  Diagnostics ignored;
  const std::unique_ptr<yaml::Document> document = yaml::Document::Parse(file, ignored);
  if (document == nullptr || document->root().is_scalar()) return false;
  for (int position = 0; const yaml::Node* item : document->root().items) {
    if (!read(absl::StrCat(position++), *item, item->location)) return false;
  }
  return std::ranges::all_of(document->root().entries, [&](const yaml::Node::Entry& entry) {
    return entry.key->value.is_string() && !RE2::FullMatch(entry.name, *kOddName) &&
           read(entry.name, *entry.value, entry.key->location);
  });
}

bool ReadFiltersInInput(const Value& input, FilterReader read) {
  const SourceFile text("", input.string());
  const Location& origin = input.origin();
  if (!origin.is_span())
    return ReadFiltersInFile(text, [&](const std::string& name, const yaml::Node& rules,
                                       Location /*within*/) { return read(name, rules, origin); });
  yaml::ScalarLocator locate(text.text(), origin);
  return ReadFiltersInFile(
      text, [&](const std::string& name, const yaml::Node& rules, Location within) {
        const Location first = locate(within.begin);
        const Location key = first.Through(locate(std::max(within.begin + 1, within.end) - 1));
        // An input that an expression computes is not written at its origin.
        const bool is_written = key.text() == within.text() || absl::StrContains(key.text(), name);
        return read(name, rules, is_written ? key : origin);
      });
}

std::vector<const yaml::Node*> Flattened(const yaml::Node& node) {
  if (!node.is_sequence()) return {&node};
  std::vector<const yaml::Node*> leaves;
  for (const yaml::Node* item : node.items) Append(leaves, Flattened(*item));
  return leaves;
}

std::string JsonList(std::span<const std::string> items) {
  const auto quoted = [](const std::string& item) {
    return absl::StrCat("\"", absl::StrReplaceAll(item, {{"\\", "\\\\"}, {"\"", "\\\""}}), "\"");
  };
  return absl::StrCat("[", JoinMapped(items, ",", quoted), "]");
}

Value TrueOrFalse(const expr::Condition& condition) {
  return expr::Choose(condition, Value::String("true"), Value::String("false"));
}

plan::Reason MatchReason(std::string_view filter, std::span<const std::string> matches,
                         Location location) {
  if (matches.empty()) return {absl::StrCat("no changed file matches ", filter), location};
  return {absl::StrCat("changed file ", Quote(matches.front()), " matches ", filter), location};
}

std::optional<ChangeSet> ChangeSet::Given(const ActionCall& call) {
  ChangeSet files;
  files.changes_ = call.changed_files;
  if (!files.known()) files.unknown_ = ChangedFiles(nullptr);
  if (files.known() && !std::ranges::all_of(files.changes().paths(), glob::Picomatch::CanJudge))
    return std::nullopt;
  return files;
}

ChangeSet ChangeSet::Other(const ActionCall& call, std::string_view action,
                           std::span<const std::string_view> inputs) {
  const std::string name = absl::StrCat("the files that ", action, " compares");
  std::vector<Value> operands = {
      expr::NewUnknown({name, "--assume JOB.OUTPUT=VALUE", call.location})};
  std::string text = name;
  for (const std::string_view input : inputs) {
    const Value value = TrimmedInput(call, input);
    if (IsText(value, "")) continue;
    absl::StrAppend(&text, ", ", input, ": ", expr::Describe(value));
    operands.push_back(value);
  }
  ChangeSet files;
  files.unknown_ =
      expr::Derive(expr::Unknown::Kind::kNamed, text, operands, expr::Unknown::Type::kAny);
  files.given_ = false;
  return files;
}

expr::Condition ChangeSet::Term(std::string_view function, std::string_view arguments) const {
  return expr::Truth(Text(function, arguments));
}

Value ChangeSet::Text(std::string_view function, std::string_view arguments) const {
  return expr::Derive(expr::Unknown::Kind::kNamed, Spelled(function, arguments), {&unknown_, 1},
                      expr::Unknown::Type::kScalar);
}

std::string ChangeSet::Spelled(std::string_view function, std::string_view arguments) const {
  const std::string among = given_ ? "" : absl::StrCat(" among ", expr::Describe(unknown_));
  return absl::StrCat(function, "(", arguments, among, ")");
}

namespace {

void AddGlobs(const yaml::Node& rules, std::vector<Picomatch>& globs) {
  for (const yaml::Node* leaf : Flattened(rules)) {
    // A file that is added or deleted need not be there.
    for (const yaml::Node::Entry& entry : leaf->entries) {
      if (absl::StrContains(entry.name, "modified")) AddGlobs(*entry.value, globs);
    }
    if (!leaf->value.is_string()) continue;
    if (auto glob = Picomatch::Parse(leaf->value.string(), Picomatch::Extglobs::kOn))
      globs.push_back(*std::move(glob));
  }
}

std::vector<ListedPatterns> OfPathsFilter(const ActionCall& call) {
  std::vector<ListedPatterns> filters;
  const expr::Value quantifier = TrimmedInput(call, "predicate-quantifier");
  const auto read = [&](const std::string& name, const yaml::Node& rules, Location location) {
    filters.push_back({name, location, {}, IsText(quantifier, "") || IsText(quantifier, "some")});
    AddGlobs(rules, filters.back().globs);
    return true;
  };
  const expr::Value input = TrimmedInput(call, "filters");
  if (!input.is_string()) return {};
  if (input.string().find_first_of("\n:") != std::string::npos) {
    ReadFiltersInInput(input, read);
  } else if (const SourceFile* file = ReadWorkspaceFile(call, input.string())) {
    ReadFiltersInFile(*file, read);
  }
  return filters;
}

}  // namespace

std::vector<ListedPatterns> PatternsOf(const workflow::Step& step, Workspace& workspace) {
  const Role role = RoleOf(step.uses);
  if (role != Role::kPathsFilter && role != Role::kChangedFiles) return {};
  expr::Object inputs;
  for (const workflow::Binding& it : step.with) {
    if (HasWord("path working-directory dir_names", it.name)) return {};
    inputs.Set(it.name, expr::Stringify(it.value.Skeleton()));
  }
  const expr::Value nothing;
  const auto read = [&](const std::string& path) {
    return workspace.Text(workspace.files(), path);
  };
  const ActionCall call{step.uses, step.uses_location, inputs, nothing, nullptr, read};
  if (role == Role::kPathsFilter) return OfPathsFilter(call);
  return Mapped(
      ReadPatternLists(call, {}).value_or(std::vector<PatternList>()),
      [](const PatternList& it) { return ListedPatterns{it.name, it.location, it.globs}; });
}

Location PlaceOf(const Picomatch& glob, const ListedPatterns& filter) {
  const Location& start = filter.location;
  if (!start.is_span()) return start;
  const std::string_view pattern = absl::StripPrefix(glob.text(), "!");
  const size_t found = start.file->text().find(pattern, start.begin);
  return found == std::string::npos ? start
                                    : Location::Between(*start.file, found, found + pattern.size());
}

}  // namespace muster::steps
