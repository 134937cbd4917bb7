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
#include "lib/base/quoting.h"
#include "lib/base/source.h"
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

// Returns a string literal with the value's JSON. With no space after a colon, YAML needs no
// quotes.
std::string JsonLiteral(const Value& value) {
  static constexpr LazyRE2 kKey = {R"(("[\w-]+":) )"};
  std::string json = expr::CompactJson(value);
  RE2::GlobalReplace(&json, *kKey, R"(\1)");
  return expr::Describe(Value::Of(std::move(json)));
}

void SetAt(std::span<const std::string> path, const Value& value, expr::Object& object) {
  if (path.size() == 1) {
    object.Set(path[0], value);
    return;
  }
  const Value* known = object.Find(path[0]);
  expr::Object inner = known != nullptr && known->is_object() ? known->object() : expr::Object();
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
    const std::string literal = value.is_array()
                                    ? absl::StrCat("fromJSON(", JsonLiteral(value), ")")
                                    : expr::Describe(value);
    value = Expression(truthy != nullptr
                           ? absl::StrCat(AllHold(guard), " && ", literal, " || 'none'")
                           : absl::StrCat("(", OneFails(guard), ") && 'none' || ", literal));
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

// Returns the entries of `include` that give the site's rows values, and no other row any.
std::vector<const Node*> IncludesOf(const Site& site, const Node& matrix) {
  const Node* include = matrix.Find("include");
  std::vector<const Node*> own = include == nullptr ? std::vector<const Node*>() : include->items;
  std::erase_if(own, [&](const Node* item) {
    const auto is_in = [&](const Value& row) {
      return std::ranges::any_of(row.object().members, [&](const auto& it) {
        return item->location.Contains(it.value.origin());
      });
    };
    return std::ranges::none_of(site.rows, is_in) ||
           std::ranges::any_of(site.level.visit->matrix->rows, [&](const plan::MatrixRow& it) {
             return is_in(it.values) && !site.Has(it.values);
           });
  });
  return own;
}

std::vector<checks::Reminder> RemindersIn(const Site& site) {
  std::vector<checks::Reminder> reminders = checks::FindReminders(std::array{&site.workflow});
  std::erase_if(reminders, [&](const checks::Reminder& it) { return it.job != site.job.name; });
  return reminders;
}

class Excluder {
 public:
  Excluder(const Target& target, const Request& request, const planner::Project& project)
      : request_(request),
        name_(target.name),
        sites_(SitesOf(target, request, project.library)),
        comment_(request.is_temporary() ? checks::ReminderComment(target.name, request.reason,
                                                                  request.issue, *request.review_by)
                                        : checks::CommentText(request.reason)) {}

  Candidates Ways() && {
    for (size_t i = sites_.size(); i-- > 1;) PassEntry(sites_[i - 1], sites_[i]);
    for (const Site& site : std::views::reverse(sites_)) {
      if (!IsExcludedForAnotherCaller(site)) DropRow(site, site.guards[0]);
    }
    for (const Site& site : sites_) {
      if (!IsExcludedForAnotherCaller(site)) Disable(site, site.guards[0]);
    }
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
  // If so, an edit for all callers changes nothing else today, but keeps that job from coming back.
  bool IsExcludedForAnotherCaller(const Site& site) const {
    size_t at = 0;
    for (const Site* it = sites_.data(); it != &site && at < name_.size(); ++it)
      at = name_.find(" / ", at + 1);
    return at > 0 && at < name_.size() &&
           std::ranges::any_of(
               RemindersIn(site),
               [&](const checks::Reminder& it) {
                 return absl::StrContains(it.comment, name_.substr(at));
               });
  }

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
    if (matrix == nullptr || !site.HasOtherRows()) return;
    const bool is_of_axes = std::ranges::any_of(
        site.level.visit->matrix->rows,
        [&](const plan::MatrixRow& it) { return !it.appended && site.Has(it.values); });
    TextEdits edits = is_of_axes ? AddEntry(site, *matrix, EntryFor(site, guard)) : TextEdits();
    // An `include` that extends the row would bring it back.
    Append(edits, DropIncludes(site, *matrix, guard));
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

  TextEdits DropIncludes(const Site& site, const Node& matrix, const Tests& guard) const {
    const std::vector<const Node*> own = IncludesOf(site, matrix);
    const Node::Entry* include = FindByName(matrix.entries, "include");
    if (own.empty() || include == nullptr) return {};
    const bool in_brackets = include->value->location.text().starts_with('[');
    TextEdits edits;
    if (guard.empty() && !in_brackets && own.size() == include->value->items.size()) {
      // The key stays if a row that was commented out earlier is to come back under it.
      if (std::ranges::none_of(RemindersIn(site), [](const checks::Reminder& it) {
            return it.location.text().starts_with('#');
          }))
        return CommentOut(site, *include->key);
      const Location& key = include->key->location;
      edits.push_back({Location::Between(*key.file, key.end + 1, key.end + 1), " []"});
    }
    for (const Node* item : own)
      Append(edits, guard.empty() ? CommentOut(site, *item)
                                  : GuardInclude(site, *item, guard, in_brackets));
    return edits;
  }

  // No `exclude` applies to `include`, so a row that is to stay elsewhere becomes an expression.
  TextEdits GuardInclude(const Site& site, const Node& item, const Tests& guard,
                         bool in_brackets) const {
    if (absl::StrContains(item.location.text(), "${{") || (in_brackets && request_.is_temporary()))
      return {};
    const Value rows =
        Expression(absl::StrCat("fromJSON(", AllHold(guard), " && '[]' || ",
                                JsonLiteral(Value::Of(expr::Array{{yaml::ValueOf(item)}})), ")"));
    if (in_brackets || (comment_.empty() && !absl::StrContains(item.location.text(), '#')))
      return {site.editor.Replace(item, rows)};
    return CommentOut(site, item, &rows);
  }

  // Comments out a row or the whole `include`. It marks the end if the lines below could pass for
  // a part of it.
  TextEdits CommentOut(const Site& site, const Node& node,
                       const Value* replacement = nullptr) const {
    static constexpr LazyRE2 kContinues = {R"(^\s*# [-\]} \n])"};
    TextEdits edits =
        site.editor.CommentOut(node, comment_.empty() ? "It was:" : comment_, replacement);
    const SourceFile& file = *node.location.file;
    const size_t end =
        std::min(file.text().find('\n', site.editor.SpanOf(node).end), file.text().size());
    if (request_.is_temporary() && edits.size() > 1 &&
        (replacement != nullptr || RE2::PartialMatch(file.text().substr(end), *kContinues)))
      edits.push_back(
          {Location::Between(file, end, end),
           absl::StrCat("\n", std::string(edits[0].text.find('#'), ' '), checks::kEndOfExclusion)});
    return edits;
  }

  // A job's `if` cannot see its matrix, so it serves only if all rows are to go.
  void Disable(const Site& site, const Tests& guard) {
    if (site.HasOtherRows()) return;
    Value condition = guard.empty() ? Value::Boolean(false) : Value::Of(OneFails(guard));
    if (const std::string written = workflow::TextOf(site.node.Find("if"));
        !written.empty() && !guard.empty()) {
      const auto operand = [](std::string text) {
        static constexpr LazyRE2 kLineBreak = {R"(\s*\n\s*)"};
        RE2::GlobalReplace(&text, *kLineBreak, " ");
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
    std::string input = "skip-" + site.job.name;
    for (int n = 2; absl::StrContains(site.workflow.source->text(), input + ":"); ++n)
      input = absl::StrCat("skip-", site.job.name, "-", n);
    const Value declared = Value::Of(expr::Object{{{"type", Value::String("boolean")}}});
    const Node& root = site.editor.root();
    TextEdits passing = AssignUnder(caller, caller.node, "with", input, Value::Boolean(true));
    if (const Node* trigger = root.Find("on")->Find(plan::kWorkflowCall)) {
      Append(passing, AssignUnder(site, *trigger, "inputs", input, declared));
    } else {
      expr::Object on;
      for (const Node* event : root.Find("on")->items) on.Set(expr::ToText(event->value), {});
      SetAt(std::array<std::string, 3>{std::string(plan::kWorkflowCall), "inputs", input}, declared,
            on);
      Append(passing, Assign(site, root, "on", Value::Of(std::move(on))));
    }
    Tests guard = site.guards[0];
    guard.push_back({{"inputs", input}, Value::Boolean(true)});
    const size_t first = ways_.size();
    DropRow(site, guard);
    Disable(site, guard);
    for (TextEdits& way : std::span(ways_).subspan(first)) Append(way, passing);
  }

  const Request& request_;
  const std::string_view name_;
  const std::vector<Site> sites_;
  const std::string comment_;
  Candidates ways_;
};

std::string CatalogRule(const plan::CatalogKey& key, const Request& request) {
  const std::string where =
      catalog::MatrixFields(key) + (request.event ? " event: " + CString(*request.event) : "");
  if (!request.is_temporary()) {
    std::vector<std::string> fields = {absl::StrCat("where { ", where, " }"),
                                       absl::StrCat("drop { ", catalog::ValueFields(key), " }")};
    if (!request.reason.empty()) fields.push_back("reason: " + CString(request.reason));
    return catalog::RuleText("filters", fields);
  }
  return catalog::RuleText(
      "excludes",
      std::array{absl::StrCat("where { ", where, " ", catalog::ValueFields(key), " }"),
                 "reason: " + CString(request.reason.empty() ? "See the issue." : request.reason),
                 "issue: " + CString(request.issue),
                 "expires: " + CString(absl::FormatCivilTime(*request.review_by))});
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
