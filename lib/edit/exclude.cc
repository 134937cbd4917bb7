#include "lib/edit/exclude.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/catalog/rule_text.h"
#include "lib/checks/reminders.h"
#include "lib/edit/request.h"
#include "lib/edit/sites.h"
#include "lib/edit/target.h"
#include "lib/expr/describe.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editor.h"
#include "re2/re2.h"

namespace muster::edit {
namespace {

using expr::Value;
using yaml::Node;

Value Expression(std::string_view text) { return Value::Of(absl::StrCat("${{ ", text, " }}")); }

void SetAt(std::span<const std::string> path, const Value& value, expr::Object& object) {
  if (path.size() == 1) {
    object.Set(path[0], value);
    return;
  }
  const Value* known = object.Find(path[0]);
  expr::Object inner = known != nullptr ? known->object() : expr::Object();
  SetAt(path.subspan(1), value, inner);
  object.Set(path[0], Value::Of(std::move(inner)));
}

// Returns an entry of `exclude`. Unless the guard holds, one of its values is one that no row has.
Value EntryFor(const Site& site, const Tests& guard) {
  Tests tests = site.RowTests();
  std::erase_if(tests, [&](const Test& it) { return !Contains(site.level.axes, it.path[1]); });
  if (!guard.empty() && !tests.empty()) {
    Test* truthy = FindLast(tests, [](const Test& it) { return expr::IsTruthy(it.value); });
    Value& value = (truthy != nullptr ? *truthy : tests.back()).value;
    value = Expression(
        truthy != nullptr
            ? absl::StrCat(AllHold(guard), " && ", expr::Describe(value), " || 'none'")
            : absl::StrCat("(", OneFails(guard), ") && 'none' || ", expr::Describe(value)));
  }
  expr::Object entry;
  for (const auto& [path, value] : tests) SetAt(std::span(path).subspan(1), value, entry);
  return Value::Of(std::move(entry));
}

const Node* MatrixOf(const Site& site) {
  const Node* strategy = site.node.Find("strategy");
  const Node* matrix = strategy == nullptr ? nullptr : strategy->Find("matrix");
  return matrix != nullptr && matrix->is_mapping() && site.level.row.is_object() ? matrix : nullptr;
}

// Returns the entries of `include` that give the site's row values, and no other row any.
std::vector<const Node*> IncludesOf(const Site& site, const Node& matrix) {
  const Node* include = matrix.Find("include");
  std::vector<const Node*> own = include == nullptr ? std::vector<const Node*>() : include->items;
  std::erase_if(own, [&](const Node* item) {
    const auto is_in = [&](const Value& row) {
      return std::ranges::any_of(row.object().members, [&](const auto& it) {
        return item->location.Contains(it.value.origin());
      });
    };
    const auto rows =
        std::ranges::count_if(site.level.visit->matrix->rows, is_in, &plan::MatrixRow::values);
    return rows != 1 || !is_in(site.level.row);
  });
  return own;
}

class Excluder {
 public:
  Excluder(const Target& target, const Request& request, const planner::Project& project)
      : request_(request),
        sites_(SitesOf(target, request, project.library)),
        comment_(request.is_temporary() ? checks::ReminderComment(target.name, request.reason,
                                                                  request.issue, *request.review_by)
                                        : checks::CommentText(request.reason)) {}

  Candidates Ways() && {
    for (size_t i = sites_.size(); i-- > 1;) PassEntry(sites_[i - 1], sites_[i]);
    for (const Site& site : std::views::reverse(sites_)) DropRow(site, site.guards[0]);
    for (const Site& site : sites_) Disable(site, site.guards[0]);
    for (const Site& site : std::views::reverse(sites_)) {
      for (const Tests& guard : std::span(site.guards).subspan(1)) {
        DropRow(site, guard);
        Disable(site, guard);
      }
    }
    for (size_t i = sites_.size(); i-- > 1;) PassNewInput(sites_[i - 1], sites_[i]);
    return std::move(ways_);
  }

 private:
  // A temporary edit keeps the old value in a comment, so that it can be undone.
  TextEdits Assign(const Site& site, const Node& mapping, std::string_view key, const Value& value,
                   std::vector<std::string_view> after = {}) const {
    const Node::Entry* old = FindByName(mapping.entries, key);
    if (old != nullptr && request_.is_temporary())
      return site.editor.CommentOut(*old->key, comment_, &value);
    return site.editor.Set(mapping, key, value, {comment_, std::move(after)});
  }

  // Sets a key of the mapping under `outer`, which is added if it is missing.
  TextEdits AssignUnder(const Site& site, const Node& parent, std::string_view outer,
                        std::string_view key, const Value& value) const {
    const Node* mapping = parent.Find(outer);
    if (mapping != nullptr) return Assign(site, *mapping, key, value);
    return Assign(site, parent, outer, Value::Of(expr::Object{{{std::string(key), value}}}));
  }

  void DropRow(const Site& site, const Tests& guard) {
    const Node* matrix = MatrixOf(site);
    if (matrix == nullptr) return;
    const auto& rows = site.level.visit->matrix->rows;
    const bool is_appended = std::ranges::any_of(rows, [&](const plan::MatrixRow& it) {
      return it.appended && expr::Alike(it.values, site.level.row);
    });
    TextEdits edits = is_appended ? TextEdits() : AddEntry(site, *matrix, EntryFor(site, guard));
    // An `include` that extends the row would bring it back.
    for (const Node* item : IncludesOf(site, *matrix))
      Append(edits, DropInclude(site, *item, guard));
    if (!edits.empty()) ways_.push_back(std::move(edits));
  }

  TextEdits AddEntry(const Site& site, const Node& matrix, const Value& entry) const {
    const Node* exclude = matrix.Find("exclude");
    if (exclude != nullptr && exclude->is_sequence())
      return site.editor.Append(*exclude, entry, comment_);
    expr::Array entries{{entry}};
    if (exclude != nullptr && !exclude->is_null())
      entries.items.insert(entries.items.begin(), exclude->value);
    return Assign(site, matrix, "exclude", Value::Of(std::move(entries)));
  }

  // No `exclude` applies to `include`, so a row that is to stay elsewhere becomes an expression.
  TextEdits DropInclude(const Site& site, const Node& item, const Tests& guard) const {
    if (guard.empty()) return site.editor.CommentOut(item, comment_);
    if (request_.is_temporary() || absl::StrContains(item.location.text(), "${{")) return {};
    const std::string row =
        expr::Describe(Value::Of(absl::StrCat("[", expr::CompactJson(yaml::ValueOf(item)), "]")));
    return {site.editor.Replace(
        item, Expression(absl::StrCat("fromJSON(", AllHold(guard), " && '[]' || ", row, ")")))};
  }

  // A job's `if` cannot see its matrix, so it serves only for a job with one row.
  void Disable(const Site& site, const Tests& guard) {
    if (site.level.visit->matrix != nullptr && site.level.visit->matrix->rows.size() > 1) return;
    Value condition = guard.empty() ? Value::Boolean(false) : Value::Of(OneFails(guard));
    if (const std::string written = workflow::TextOf(site.node.Find("if"));
        !written.empty() && !guard.empty()) {
      const auto operand = [](std::string text) {
        absl::RemoveExtraAsciiWhitespace(&text);
        std::ranges::replace(text, '\n', ' ');
        return absl::StrContains(text, "||") ? absl::StrCat("(", text, ")") : text;
      };
      const std::string both =
          absl::StrCat(operand(OneFails(guard)), " && ", operand(std::string(Unwrapped(written))));
      condition = written.starts_with("${{") ? Expression(both) : Value::Of(both);
    }
    ways_.push_back(Assign(site, site.node, "if", condition, {"name", "needs"}));
  }

  // The called workflow already takes its `exclude` from an input.
  void PassEntry(const Site& caller, const Site& site) {
    static constexpr LazyRE2 kInput = {R"((?i)fromJSON\(\s*inputs\.([\w-]+))"};
    const Node* matrix = MatrixOf(site);
    const Node* exclude = matrix == nullptr ? nullptr : matrix->Find("exclude");
    std::string input;
    if (exclude == nullptr || !RE2::PartialMatch(exclude->location.text(), *kInput, &input)) return;
    const workflow::Argument* argument =
        FindLast(caller.job.call->arguments,
                 [&](const workflow::Argument& it) { return EqualsFolded(it.input->name, input); });
    if (argument == nullptr || !argument->constant) return;
    const std::string old = expr::ToText(*argument->constant);
    const std::string_view start =
        absl::StripAsciiWhitespace(std::string_view(old).substr(0, old.rfind(']')));
    Value list = Value::Of(absl::StrCat(start.empty() ? "[" : start, start.size() > 1 ? ", " : "",
                                        expr::CompactJson(EntryFor(site, {})), "]"));
    if (request_.event)
      list = Expression(absl::StrCat(AllHold(caller.guards[0]), " && ", expr::Describe(list),
                                     " || ", expr::Describe(Value::Of(old))));
    ways_.push_back(AssignUnder(caller, caller.node, "with",
                                argument->passed != nullptr ? argument->passed->name : input,
                                list));
  }

  // Nothing tells this call from another, so it passes a new input that does.
  void PassNewInput(const Site& caller, const Site& site) {
    const std::string input = "skip-" + site.job.name;
    const Value declared = Value::Of(expr::Object{{{"type", Value::String("boolean")}}});
    const Node& root = site.editor.root();
    TextEdits passing = AssignUnder(caller, caller.node, "with", input, Value::Boolean(true));
    if (const Node* trigger = root.Find("on")->Find(plan::kWorkflowCall)) {
      Append(passing, AssignUnder(site, *trigger, "inputs", input, declared));
    } else if (root.Find("on")->is_scalar()) {
      expr::Object on;
      SetAt(std::array<std::string, 3>{std::string(plan::kWorkflowCall), "inputs", input}, declared,
            on);
      Append(passing, Assign(site, root, "on", Value::Of(std::move(on))));
    } else {
      return;
    }
    Tests guard = site.guards[0];
    guard.push_back({{"inputs", input}, Value::Boolean(true)});
    const size_t first = ways_.size();
    DropRow(site, guard);
    Disable(site, guard);
    for (TextEdits& way : std::span(ways_).subspan(first)) Append(way, passing);
  }

  const Request& request_;
  const std::vector<Site> sites_;
  const std::string comment_;
  Candidates ways_;
};

std::string CatalogRule(const plan::CatalogKey& key, const Request& request) {
  const std::string where = catalog::MatrixFields(key) +
                            (request.event ? " event: " + catalog::Quoted(*request.event) : "");
  if (!request.is_temporary()) {
    std::vector<std::string> fields = {absl::StrCat("where { ", where, " }"),
                                       absl::StrCat("drop { ", catalog::ValueFields(key), " }")};
    if (!request.reason.empty()) fields.push_back("reason: " + catalog::Quoted(request.reason));
    return catalog::RuleText("filters", fields);
  }
  return catalog::RuleText(
      "excludes",
      std::array{
          absl::StrCat("where { ", where, " ", catalog::ValueFields(key), " }"),
          "reason: " + catalog::Quoted(request.reason.empty() ? "See the issue." : request.reason),
          "issue: " + catalog::Quoted(request.issue),
          "expires: " + catalog::Quoted(absl::FormatCivilTime(*request.review_by))});
}

}  // namespace

Candidates WaysToExclude(const Target& target, const Request& request,
                         const planner::Project& project) {
  Candidates ways;
  if (const plan::CatalogKey* key = CatalogKeyOf(target))
    ways.push_back(
        {catalog::AppendRule(*project.catalog->files.front(), CatalogRule(*key, request))});
  Append(ways, Excluder(target, request, project).Ways());
  return ways;
}

}  // namespace muster::edit
