#include "lib/lsp/jobs.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editor.h"

namespace muster::lsp {
namespace {

using render::Item;
using render::Items;
using render::Line;
using render::Name;
using workflow::JobSpec;

// The jobs of one definition in one scenario.
struct Rows {
  std::string Count() const {
    if (tally.jobs() == 0) return "?";
    return absl::StrCat(tally.depends > 0 ? "up to " : "", tally.jobs(),
                        tally.unexpanded > 0 ? "+" : "");
  }

  const plan::Plan* plan = nullptr;
  std::vector<const plan::Job*> jobs;
  plan::Tally tally;
};

// Returns for each event the scenario with the most rows. An open one counts if no other has any.
OrderedMap<std::string, Rows> ByEvent(const JobSpec& job, std::span<const plan::Plan> plans) {
  OrderedMap<std::string, Rows> events;
  for (const plan::Plan& plan : plans) {
    Rows rows{&plan};
    for (const plan::Job& it : plan.jobs) {
      if (it.status == plan::Status::kSkipped ||
          !Contains(it.levels, job.location, &plan::Level::location))
        continue;
      rows.jobs.push_back(&it);
      rows.tally.Add(it);
    }
    const std::string& event = plan.scenario.event;
    if (rows.jobs.empty() || (event == plan::kWorkflowCall && !events.empty())) continue;
    Rows& most = events[event];
    if (most.jobs.empty() || (!plan.scenario.open && rows.jobs.size() > most.jobs.size()))
      most = std::move(rows);
  }
  return events;
}

Item RowItem(const plan::Job& job) {
  Line line = {Name(job.name)};
  if (job.runner) line += {" on ", Name(job.RunnerText())};
  if (job.unexpanded)
    line += {", whose matrix depends on ",
             Name(Enumerate(Mapped(job.hidden_by, [](const auto& it) { return it->name; }), 3))};
  return {line};
}

Items DecidingItems(const JobSpec& job, const Rows& rows) {
  constexpr int kLongestCondition = 300;
  std::vector<std::string> conditions;
  Items items;
  for (const plan::Job* row : rows.jobs) {
    if (!row->condition.known())
      AppendUnique(conditions, Ellipsize(row->condition.ToString(), kLongestCondition));
  }
  for (const std::string& condition : conditions)
    items.push_back({{"runs only if ", Name(condition)}});
  const plan::Level& level =
      *std::ranges::find(rows.jobs[0]->levels, job.location, &plan::Level::location);
  if (level.catalog_key != nullptr)
    items.push_back({{"from the catalog's matrix ", Name(level.catalog_key->matrix)}});
  const plan::Matrix* matrix = level.visit != nullptr ? level.visit->matrix.get() : nullptr;
  if (matrix != nullptr && !matrix->axes.empty()) {
    items.push_back({{"from the axes ", Name(Enumerate(matrix->axes))}});
    for (const plan::Matrix::Exclude& exclude : matrix->excludes) {
      if (exclude.may_match)
        items.back().details.push_back({{"without ", Name(expr::Describe(exclude.entry))}});
    }
  }
  return render::Capped(std::move(items), 5);
}

Location InputNamed(const workflow::Workflow& workflow, std::string_view name) {
  for (const workflow::Trigger& trigger : workflow.triggers) {
    if (const workflow::Input* input = FindFolded(trigger.inputs, name)) return input->location;
  }
  return {};
}

Location JobNamed(const workflow::Workflow& workflow, std::string_view id) {
  const JobSpec* job = FindFolded(workflow.jobs, id);
  return job == nullptr ? Location() : job->location;
}

Location InExpression(const expr::Node& root, const Location& place,
                      const workflow::Workflow& workflow) {
  Location found;
  root.Walk([&](const expr::Node& node) {
    if (found.known() || !node.location.Contains(place)) return;
    const std::vector<std::string> path = node.Path();
    if (path.size() > 1 && (path[0] == "needs" || path[0] == "jobs"))
      found = JobNamed(workflow, path[1]);
    if (path.size() > 1 && path[path.size() - 2] == "inputs")
      found = InputNamed(workflow, path.back());
  });
  return found;
}

Location InCall(const workflow::Call& call, const Location& place) {
  if (call.callee == nullptr) return {};
  if (call.location.Contains(place)) return Location::WholeFile(*call.callee->source);
  for (const workflow::Binding& passed : call.with) {
    if (passed.location.Contains(place)) return InputNamed(*call.callee, passed.name);
  }
  return {};
}

}  // namespace

std::string CountsOf(const JobSpec& job, std::span<const plan::Plan> plans) {
  Groups<std::string, std::string> by_count;
  for (const auto& [event, rows] : ByEvent(job, plans)) by_count[rows.Count()].push_back(event);
  std::string text;
  for (const auto& [count, events] : by_count) {
    const char* noun = count == "1" || count == "up to 1" ? " job" : " jobs";
    absl::StrAppend(&text, text.empty() ? "" : ", ", count, text.empty() ? noun : "", " on ",
                    Enumerate(events, 3));
  }
  return text;
}

render::Document RowsOf(const JobSpec& job, std::span<const plan::Plan> plans) {
  constexpr size_t kMostRows = 40;
  Groups<std::string, Rows> alike;
  for (const auto& [event, rows] : ByEvent(job, plans))
    alike[JoinMapped(rows.jobs, "\n", [](const plan::Job* it) {
      return it->name + it->condition.ToString();
    })].push_back(rows);
  render::Document document;
  for (const auto& [names, all] : alike) {
    const std::vector<std::string> scenarios =
        Mapped(all, [](const Rows& it) { return it.plan->scenario.name; });
    Items items = DecidingItems(job, all[0]);
    Append(items,
           render::Capped(Mapped(all[0].jobs, [](const plan::Job* it) { return RowItem(*it); }),
                          kMostRows));
    document.emplace_back(Line{render::Strong(all[0].Count()), " on ", Name(Enumerate(scenarios))});
    document.emplace_back(std::move(items));
  }
  return document;
}

Location DefinitionAt(const Location& place, const workflow::Workflow& workflow) {
  std::vector<const expr::Node*> expressions =
      Mapped(workflow.expressions, [](const auto& it) { return it.get(); });
  for (const JobSpec& job : workflow.jobs) {
    if (const Location found = job.call ? InCall(*job.call, place) : Location(); found.known())
      return found;
    const yaml::Node* node = job.definition->needs_location.Contains(place)
                                 ? yaml::Editor(*workflow.document).NodeAt(place)
                                 : nullptr;
    if (node != nullptr && node->is_scalar()) return JobNamed(workflow, expr::ToText(node->value));
    for (const workflow::Expression& it : job.expressions) expressions.push_back(it.root.get());
  }
  for (const expr::Node* root : expressions) {
    if (const Location found = InExpression(*root, place, workflow); found.known()) return found;
  }
  return {};
}

std::optional<std::string> ActionAt(const Location& place, const workflow::Workflow& workflow) {
  for (const JobSpec& job : workflow.jobs) {
    for (const workflow::Step& step : job.steps) {
      if (step.uses_location.Contains(place)) return workflow::LocalActionFolder(step.uses);
    }
  }
  return std::nullopt;
}

}  // namespace muster::lsp
