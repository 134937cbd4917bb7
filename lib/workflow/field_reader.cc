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
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/expr/functions.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/workflow/schema.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

FieldReader::FieldReader(Expressions expressions, Diagnostics& diagnostics)
    : expressions_(std::move(expressions)), diagnostics_(diagnostics) {}

void FieldReader::Finish(Workflow& workflow) && {
  std::vector<const expr::Node*> all;
  for (const auto& [node, expression] : expressions_) {
    if (expression != nullptr) all.push_back(expression.get());
  }
  std::ranges::sort(all, {}, [](const expr::Node* it) { return it->location.begin; });
  for (const expr::Node* expression : all) NoteReads(*expression);
  workflow.expressions = std::move(shaping_);
  workflow.inputs_read = std::move(inputs_read_);
}

void FieldReader::Check(absl::FunctionRef<absl::Status(Location&)> check) {
  Location blame;
  if (const absl::Status status = check(blame); !status.ok())
    Error(blame, std::string(status.message()));
}

void FieldReader::CheckId(std::string_view kind, const Word& id) {
  constexpr size_t kLongest = 99;
  if (expr::IsIdentifier(id.name) && !id.name.starts_with("__") && id.name.size() <= kLongest)
    return;
  Error(id.location, absl::StrCat(Quote(id.name), " cannot be a ", kind,
                                  " id, which starts with a letter or one '_', and has at most ",
                                  kLongest, " letters, digits, '_' and '-'"));
}

std::vector<Expression> FieldReader::ListExpressions(const yaml::Node& job) const {
  std::vector<Expression> all;
  for (const yaml::Node::Entry& entry : job.entries) {
    if (entry.name != "steps") {
      List(*entry.value, entry.name, std::nullopt, all);
      continue;
    }
    std::vector<const yaml::Node*> steps;
    for (const yaml::Node* item : entry.value->items) Append(steps, StepsOf(*item));
    for (size_t i = 0; i < steps.size(); ++i) {
      for (const yaml::Node::Entry& field : steps[i]->entries)
        List(*field.value, field.name, i, all);
    }
  }
  return all;
}

void FieldReader::List(const yaml::Node& node, const std::string& key, std::optional<size_t> step,
                       std::vector<Expression>& all) const {
  for (const yaml::Node* item : node.items) List(*item, key, step, all);
  for (const yaml::Node::Entry& entry : node.entries) {
    if (entry.name.ends_with("}}")) List(*entry.key, key, step, all);
    List(*entry.value, key, step, all);
  }
  const auto found = node.value.is_string() ? expressions_.find(std::pair(&node, key == "if"))
                                            : expressions_.end();
  if (found != expressions_.end() && found->second != nullptr)
    all.push_back({found->second, key, step});
}

void FieldReader::NoteReads(const expr::Node& node) {
  if (node.kind == expr::Node::Kind::kCall && expr::FindFunction(node.name) == nullptr) {
    Warning(node.location,
            absl::StrCat("unknown function ", Quote(node.name), "; its value counts as unknown"));
  }
  if (node.PathRoot() == nullptr) {
    for (const expr::Node& operand : node.operands) NoteReads(operand);
    return;
  }
  const std::vector<std::string> path = node.Path();
  using Names = std::initializer_list<std::string_view>;
  for (const Names inputs : {Names{"inputs"}, Names{"github", "event", "inputs"}}) {
    const auto [rest, unmatched] = std::ranges::mismatch(path, inputs);
    if (rest == path.end()) inputs_read_.insert("*");
    if (rest != path.end() && unmatched == inputs.end()) inputs_read_.insert(*rest);
  }
}

std::optional<Template> FieldReader::ReadExpression(const yaml::Node& scalar, bool is_condition,
                                                    Role role) {
  const auto found = expressions_.find(std::pair(&scalar, is_condition));
  if (found == expressions_.end()) return std::nullopt;
  const std::shared_ptr<const expr::Node>& expression = found->second;
  if (expression == nullptr)
    return Template{.location = scalar.location,
                    .constant = expr::NewUnknown({"a broken expression"})};
  if (expression->literal.is_string())
    return Template{.location = scalar.location, .constant = expression->literal};
  if (role == Role::kShapesJobs) shaping_.push_back(expression);
  return Template{
      .kind = Template::Kind::kExpression, .location = scalar.location, .expression = expression};
}

Template FieldReader::Read(const yaml::Node& node, Role role) {
  if (node.is_scalar()) {
    std::optional<Template> expression = ReadExpression(node, /*is_condition=*/false, role);
    return expression ? *std::move(expression)
                      : Template{.location = node.location, .constant = node.value};
  }
  Template result{.kind = node.is_mapping() ? Template::Kind::kMapping : Template::Kind::kSequence,
                  .location = node.location};
  result.keys.reserve(node.entries.size());
  result.items.reserve(node.entries.size() + node.items.size());
  for (const yaml::Node* item : node.items) result.items.push_back(Read(*item, role));
  for (const yaml::Node::Entry& entry : node.entries) {
    result.keys.push_back(IsInsert(entry) ? Template{Template::Kind::kInsert, entry.key->location}
                                          : Read(*entry.key, role));
    result.items.push_back(Read(*entry.value, role));
  }
  const bool constant = std::ranges::all_of(result.keys, &Template::is_constant) &&
                        std::ranges::all_of(result.items, &Template::is_constant);
  return constant ? Template{.location = node.location, .constant = result.Skeleton()}
                  : std::move(result);
}

std::optional<Template> FieldReader::ReadIfPresent(const yaml::Node* node, Role role) {
  return node == nullptr ? std::nullopt : std::optional(Read(*node, role));
}

std::optional<Template> FieldReader::ReadCondition(const yaml::Node* node, Role role) {
  if (absl::StripAsciiWhitespace(TextOf(node)).empty()) return std::nullopt;
  return node->value.is_string() ? ReadExpression(*node, /*is_condition=*/true, role)
                                 : Read(*node, role);
}

std::vector<Binding> FieldReader::ReadBindings(const yaml::Node* node, Role role) {
  if (node != nullptr && node->value.is_string()) return {{"", Read(*node, role), node->location}};
  return Mapped(EntriesOf(node), [&](const yaml::Node::Entry& entry) {
    return Binding{absl::StrContains(entry.name, "${{") ? "" : entry.name, Read(*entry.value, role),
                   entry.key->location};
  });
}

std::optional<Concurrency> FieldReader::ReadConcurrency(const yaml::Node* node) {
  const yaml::Node* group = node != nullptr && node->is_mapping() ? node->Find("group") : node;
  if (group == nullptr || group->is_null()) return std::nullopt;
  Concurrency concurrency{.group = Read(*group),
                          .cancels = ReadIfPresent(node->Find("cancel-in-progress"))};
  if (const yaml::Node* queue = node->Find("queue"); TextOf(queue) == "max")
    concurrency.queue = queue->location;
  concurrency.written = concurrency.group.Raw();
  if (concurrency.queue && TextOf(node->Find("cancel-in-progress")) == "true")
    Error(concurrency.cancels->location, "`queue: max` cannot go with `cancel-in-progress: true`");
  return concurrency;
}

std::string TextOf(const yaml::Node* node) {
  return node == nullptr ? "" : expr::ToText(node->value);
}

std::vector<Word> WordsOf(const yaml::Node* node) {
  if (node == nullptr || node->is_null()) return {};
  const auto word = [](const yaml::Node* it) { return Word{TextOf(it), it->location}; };
  return node->is_scalar() ? std::vector{word(node)} : Mapped(node->items, word);
}

std::span<const yaml::Node::Entry> EntriesOf(const yaml::Node* node) {
  return node == nullptr ? std::span<const yaml::Node::Entry>() : node->entries;
}

std::vector<const yaml::Node*> StepsOf(const yaml::Node& item) {
  const yaml::Node* group = item.Find("parallel");
  if (group == nullptr) return {&item};
  return {group->items.begin(), group->items.end()};
}

std::optional<Permissions> ReadPermissions(const yaml::Node* node) {
  using Access = Permissions::Access;
  if (node == nullptr || node->is_null()) return std::nullopt;
  const auto read = [](const yaml::Node* level) {
    if (TextOf(level).starts_with("write")) return Access::kWrite;
    return TextOf(level).starts_with("read") ? Access::kRead : Access::kNone;
  };
  Permissions permissions{.all = read(node), .location = node->location};
  for (const yaml::Node::Entry& scope : node->entries)
    permissions.scopes[scope.name] = read(scope.value);
  return permissions;
}

}  // namespace muster::workflow
