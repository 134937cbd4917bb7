#include "lib/workflow/field_reader.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/expr/coerce.h"
#include "lib/expr/functions.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/scalar.h"

namespace muster::workflow {
namespace {

std::vector<std::string> SplitWords(std::string_view words) { return absl::StrSplit(words, ' '); }

expr::Vocabulary MakeVocabulary(std::string_view contexts, std::string_view subject) {
  expr::Vocabulary vocabulary{.contexts = SplitWords(contexts),
                              .tolerates_unknown_functions = true};
  if (!subject.empty())
    vocabulary.advice =
        absl::StrCat("; ", subject, " can read only ", Enumerate(vocabulary.contexts));
  return vocabulary;
}

const expr::Vocabulary& VocabularyOf(Place place) {
  static const absl::NoDestructor<std::vector<expr::Vocabulary>> by_place([] {
    std::vector<expr::Vocabulary> all = {
        MakeVocabulary("github inputs vars", "this field"),
        MakeVocabulary("github inputs vars needs", "a job's `if`"),
        MakeVocabulary("github inputs vars needs", "`strategy`"),
        MakeVocabulary("github inputs vars needs strategy matrix", "this field"),
        MakeVocabulary("github inputs vars needs strategy matrix secrets steps job runner env", ""),
        MakeVocabulary("github inputs vars jobs", "a workflow's output"),
        MakeVocabulary("github inputs vars needs strategy matrix secrets steps job runner env", ""),
    };
    all[static_cast<int>(Place::kJobCondition)].status_functions = true;
    all[static_cast<int>(Place::kJobOutput)].hash_files = true;
    all.back().status_functions = all.back().hash_files = true;
    return all;
  }());
  return (*by_place)[static_cast<int>(place)];
}

bool HasExpression(const yaml::Node& node) {
  return node.value.is_string() && absl::StrContains(node.value.string(), "${{");
}

bool IsInsert(const yaml::Node::Entry& entry) {
  return HasExpression(*entry.key) && absl::StrReplaceAll(entry.name, {{" ", ""}}) == "${{insert}}";
}

}  // namespace

void FieldReader::Check(absl::FunctionRef<absl::Status(Location&)> check) {
  Location blame;
  if (const absl::Status status = check(blame); !status.ok())
    Error(blame, std::string(status.message()));
}

std::span<const yaml::Node::Entry> FieldReader::Entries(const yaml::Node* node,
                                                        std::string_view what) {
  if (node == nullptr) return {};
  if (!node->is_mapping() && !node->is_null())
    Error(node->location, absl::StrCat(what, " must be a mapping"));
  return node->entries;
}

void FieldReader::CheckKeys(const yaml::Node& mapping, std::string_view known, Severity severity) {
  for (const yaml::Node::Entry& entry : mapping.entries) {
    if (HasWord(known, entry.name)) continue;
    diagnostics_.Add({severity, entry.key->location,
                      entry.name == "<<"
                          ? "GitHub does not support YAML's merge key"
                          : absl::StrCat("unexpected key ", Quote(entry.name),
                                         DidYouMean(entry.name, SplitWords(known)))});
  }
}

std::string FieldReader::Text(const yaml::Node* node, std::string_view what) {
  if (node == nullptr) return "";
  if (!node->is_scalar()) Error(node->location, absl::StrCat(what, " must be a single value"));
  return expr::ToText(node->value);
}

std::vector<Word> FieldReader::Words(const yaml::Node* node, std::string_view what) {
  if (node == nullptr || node->is_null()) return {};
  if (!node->is_sequence()) return {{Text(node, what), node->location}};
  const std::string item_name = absl::StrCat("each item of ", what);
  return Mapped(node->items, [&](const yaml::Node* item) {
    return Word{Text(item, item_name), item->location};
  });
}

void FieldReader::NoteReads(const expr::Node& node) {
  if (node.kind == expr::Node::Kind::kCall && expr::FindFunction(node.name) == nullptr) {
    Warning(node.location,
            absl::StrCat("unknown function ", Quote(node.name), "; its value counts as unknown"));
  }
  const std::vector<std::string> path = node.Path();
  if (path.empty()) {
    for (const expr::Node& operand : node.operands) NoteReads(operand);
    return;
  }
  using Names = std::initializer_list<std::string_view>;
  for (const Names inputs : {Names{"inputs"}, Names{"github", "event", "inputs"}}) {
    const auto [rest, unmatched] = std::ranges::mismatch(path, inputs);
    if (rest == path.end()) workflow_.inputs_read.insert("*");
    if (rest != path.end() && unmatched == inputs.end()) workflow_.inputs_read.insert(*rest);
  }
}

Template FieldReader::ReadExpression(const yaml::Node& scalar, Place place, bool bare) {
  yaml::ScalarLocator locator(scalar.value.string(), scalar.source, scalar.location);
  const auto locate = [&](size_t offset) { return locator(offset); };
  expr::Parsed parsed =
      (bare ? expr::Parse : expr::ParseText)(scalar.value.string(), VocabularyOf(place), locate);
  Template result{.location = scalar.location};
  if (const auto* error = std::get_if<expr::SyntaxError>(&parsed)) {
    Error(error->location, error->message);
    result.constant = expr::NewUnknown({"a broken expression"});
    return result;
  }
  auto& node = std::get<expr::Node>(parsed);
  NoteReads(node);
  if (node.literal.is_string()) {
    result.constant = node.literal;
  } else {
    result.kind = Template::Kind::kExpression;
    result.expression = std::make_shared<const expr::Node>(std::move(node));
    if (place != Place::kElsewhere) workflow_.expressions.push_back(result.expression);
  }
  return result;
}

Template FieldReader::Read(const yaml::Node& node, Place place) {
  if (HasExpression(node)) return ReadExpression(node, place, /*bare=*/false);
  if (node.is_scalar()) return {.location = node.location, .constant = node.value};
  Template result{.kind = node.is_mapping() ? Template::Kind::kMapping : Template::Kind::kSequence,
                  .location = node.location};
  result.keys.reserve(node.entries.size());
  result.items.reserve(node.entries.size() + node.items.size());
  for (const yaml::Node* item : node.items) result.items.push_back(Read(*item, place));
  for (const yaml::Node::Entry& entry : node.entries) {
    result.keys.push_back(IsInsert(entry) ? Template{Template::Kind::kInsert, entry.key->location}
                                          : Read(*entry.key, place));
    result.items.push_back(Read(*entry.value, place));
  }
  const bool constant = std::ranges::all_of(result.keys, &Template::is_constant) &&
                        std::ranges::all_of(result.items, &Template::is_constant);
  return constant ? Template{.location = node.location, .constant = result.Skeleton()}
                  : std::move(result);
}

std::optional<Template> FieldReader::ReadIfPresent(const yaml::Node* node, Place place) {
  return node == nullptr ? std::nullopt : std::optional(Read(*node, place));
}

std::vector<Binding> FieldReader::ReadBindings(const yaml::Node* node, std::string_view what,
                                               Place place) {
  if (node != nullptr && HasExpression(*node)) return {{"", Read(*node, place), node->location}};
  return Mapped(Entries(node, what), [&](const yaml::Node::Entry& entry) {
    if (!IsInsert(entry)) Scan(entry.key);
    return Binding{HasExpression(*entry.key) ? "" : entry.name, Read(*entry.value, place),
                   entry.key->location};
  });
}

std::optional<Concurrency> FieldReader::ReadConcurrency(const yaml::Node* node, Place place) {
  const yaml::Node* group = node != nullptr && node->is_mapping() ? node->Find("group") : node;
  if (group == nullptr || group->is_null()) return std::nullopt;
  Concurrency concurrency{.group = Read(*group, place),
                          .cancels = ReadIfPresent(node->Find("cancel-in-progress"), place),
                          .queues = Text(node->Find("queue"), "`queue`") == "max"};
  concurrency.written = concurrency.group.Raw();
  return concurrency;
}

std::optional<Template> FieldReader::ReadCondition(const yaml::Node* node, Place place) {
  if (absl::StripAsciiWhitespace(Text(node, "`if`")).empty()) return std::nullopt;
  if (!node->value.is_string()) return Read(*node, place);
  return ReadExpression(*node, place, /*bare=*/!HasExpression(*node));
}

void FieldReader::Scan(const yaml::Node* node) {
  if (node == nullptr) return;
  if (HasExpression(*node)) ReadExpression(*node, Place::kElsewhere, /*bare=*/false);
  for (const yaml::Node* item : node->items) Scan(item);
  for (const yaml::Node::Entry& entry : node->entries) {
    if (HasExpression(*entry.key) && !IsInsert(entry)) Scan(entry.key);
    Scan(entry.value);
  }
}

std::optional<Permissions> FieldReader::ReadPermissions(const yaml::Node* node) {
  using Access = Permissions::Access;
  if (node == nullptr || node->is_null()) return std::nullopt;
  const auto read = [&](const yaml::Node& level, const std::vector<std::string>& names) {
    const std::string text = Text(&level, "a permission");
    if (!Contains(names, text)) Error(level.location, UnknownName("permission", text, names));
    if (text.starts_with("write")) return Access::kWrite;
    return text.starts_with("read") ? Access::kRead : Access::kNone;
  };
  Permissions permissions{.location = node->location};
  if (!node->is_mapping()) permissions.all = read(*node, {"read-all", "write-all"});
  for (const yaml::Node::Entry& scope : node->entries)
    permissions.scopes[scope.name] = read(*scope.value, {"read", "write", "none"});
  return permissions;
}

}  // namespace muster::workflow
