#include "lib/edit/sites.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/checks/reminders.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/describe.h"
#include "lib/expr/parser.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/editor.h"
#include "re2/re2.h"

namespace muster::edit {
namespace {

using expr::Value;

constexpr size_t kMostInputs = 6;

std::string Comparison(const Test& test, std::string_view relation) {
  static constexpr LazyRE2 kName = {R"([A-Za-z_][\w-]*)"};
  std::string text = test.path[0];
  for (const std::string& name : std::span(test.path).subspan(1))
    text += RE2::FullMatch(name, *kName)
                ? "." + name
                : absl::StrCat("[", expr::Describe(Value::String(name)), "]");
  if (!test.value.is_array()) return absl::StrCat(text, relation, expr::Describe(test.value));
  const std::string joined =
      JoinMapped(test.value.array().items, ",", [](const Value& it) { return expr::ToText(it); });
  return absl::StrCat("join(", text, ")", relation, expr::Describe(Value::Of(joined)));
}

void AddTests(std::vector<std::string> path, const Value& value, Tests& tests) {
  if (value.is_scalar() ||
      (value.is_array() && std::ranges::all_of(value.array().items, &Value::is_scalar)))
    tests.push_back({path, value});
  path.emplace_back();
  for (const auto& [name, member] :
       value.is_object() ? value.object().members : std::vector<expr::Object::Member>()) {
    path.back() = name;
    AddTests(path, member, tests);
  }
}

bool Passes(const Value& row, const Test& test) {
  const Value* value = &row;
  for (const std::string& name : std::span(test.path).subspan(1))
    value = value == nullptr ? nullptr : value->Find(name);
  return value != nullptr && expr::Canonical(*value) == expr::Canonical(test.value);
}

// Returns what a call passes, as far as its row and its own inputs tell.
Value InputsPassedBy(const Site& caller, const Value& own_inputs) {
  evaluate::JobScope scope(caller.workflow, caller.job);
  if (caller.level.row.is_object()) scope.Assume("matrix", caller.level.row);
  expr::Object inputs;
  for (const auto& [name, value] : own_inputs.object().members)
    scope.Assume("inputs." + name, value);
  const auto reminders = checks::FindReminders(std::array{caller.job.call->callee});
  for (const workflow::Argument& argument : caller.job.call->arguments) {
    // An input that an exclusion added will go with it.
    if (std::ranges::any_of(reminders, [&](const checks::Reminder& it) {
          return it.location.Contains(argument.input->location);
        }))
      continue;
    const Value value = argument.constant
                            ? *argument.constant
                            : evaluate::ValueIn(scope.scope(), argument.passed != nullptr
                                                                   ? argument.passed->value
                                                                   : *argument.input->fallback);
    // What the call passes says more about it than a default does.
    if (value.is_scalar())
      inputs.members.insert(
          argument.passed != nullptr ? inputs.members.begin() : inputs.members.end(),
          {argument.input->name, value});
  }
  return Value::Of(std::move(inputs));
}

std::vector<Tests> GuardsFor(const Value& inputs, const workflow::Workflow& root) {
  constexpr size_t kLongestValue = 60;
  Tests all;
  AddTests({"inputs"}, inputs, all);
  std::erase_if(all, [](const Test& it) { return expr::ToText(it.value).size() > kLongestValue; });
  std::ranges::stable_partition(all, [](const Test& it) {
    return it.value.is_string() && expr::IsIdentifier(it.value.string());
  });
  all.resize(std::min(all.size(), kMostInputs));
  const Test workflow{{"github", "workflow"}, Value::String(root.title())};
  std::vector<Tests> guards = Mapped(all, [](const Test& it) { return Tests{it}; });
  guards.push_back({workflow});
  for (const Test& input : all) guards.push_back({workflow, input});
  if (all.size() > 1) guards.push_back(all);
  return guards;
}

}  // namespace

std::string AllHold(std::span<const Test> tests) {
  return JoinMapped(tests, " && ", [](const Test& it) { return Comparison(it, " == "); });
}

std::string OneFails(std::span<const Test> tests) {
  return JoinMapped(tests, " || ", [](const Test& it) { return Comparison(it, " != "); });
}

std::string_view Unwrapped(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (!text.starts_with("${{") || text.find("}}") + 2 != text.size()) return text;
  return absl::StripAsciiWhitespace(text.substr(3, text.size() - 5));
}

bool Site::Has(const Value& row) const {
  return std::ranges::any_of(rows, [&](const Value& it) { return expr::Alike(it, row); });
}

bool Site::HasOtherRows() const {
  return level.visit->matrix != nullptr &&
         std::ranges::any_of(level.visit->matrix->rows,
                             [&](const plan::MatrixRow& it) { return !Has(it.values); });
}

Tests Site::RowTests() const {
  if (level.visit->matrix == nullptr || !level.row.is_object()) return {};
  std::vector<Value> others = Mapped(level.visit->matrix->rows, &plan::MatrixRow::values);
  Tests all;
  AddTests({"matrix"}, level.row, all);
  Tests needed;
  for (const Test& test : all) {
    if (!std::ranges::all_of(rows, [&](const Value& row) { return Passes(row, test); })) continue;
    const bool is_axis = Contains(level.axes, test.path[1]);
    const bool is_first_of_axis =
        is_axis && (needed.empty() || needed.back().path[1] != test.path[1]);
    if (std::erase_if(others, [&](const Value& row) { return !Passes(row, test); }) > 0 ||
        is_first_of_axis)
      needed.push_back(test);
  }
  return needed;
}

std::vector<Site> SitesOf(const Target& target, const Request& request,
                          const workflow::Library& library) {
  std::vector<Site> sites;
  const std::vector<const workflow::Workflow*> roots = library.Usable();
  const auto root = std::ranges::find(roots, target.job->workflow, &workflow::Workflow::path);
  const workflow::Workflow* workflow = root == roots.end() ? nullptr : *root;
  Value inputs = Value::Of(expr::Object());
  for (const plan::Level& level : std::span(target.job->levels).first(target.depth)) {
    if (workflow == nullptr || workflow->remote) break;
    const workflow::JobSpec& job = *FindByName(workflow->jobs, level.job_id);
    std::vector<Tests> guards(1);
    if (!sites.empty()) {
      inputs = InputsPassedBy(sites.back(), inputs);
      Append(guards, GuardsFor(inputs, **root));
    }
    for (Tests& guard : guards) {
      if (request.event) guard.push_back({{"github", "event_name"}, Value::String(*request.event)});
    }
    std::vector<Value> rows;
    for (const plan::Job* it : target.jobs) {
      if (it->levels[sites.size()].visit == level.visit)
        rows.push_back(it->levels[sites.size()].row);
    }
    sites.push_back({level, *workflow, job, yaml::Editor(*workflow->document),
                     *workflow->document->root().Find("jobs")->Find(job.name), std::move(rows),
                     std::move(guards)});
    workflow = job.call ? job.call->callee : nullptr;
  }
  return sites;
}

const plan::CatalogKey* CatalogKeyOf(const Target& target) {
  const plan::Level* level =
      FindLast(target.job->levels, [](const plan::Level& it) { return it.catalog_key != nullptr; });
  return level == nullptr ? nullptr : level->catalog_key.get();
}

}  // namespace muster::edit
