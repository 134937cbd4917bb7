#include "lib/render/diff_callers.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/diff/groups.h"
#include "lib/diff/report.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/scenario.h"
#include "lib/render/diff_changes.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"

namespace muster::render {
namespace {

using diff::ScenarioDiff;

}  // namespace

Statements EffectStatements(std::vector<diff::Group> own, std::span<const diff::Caller> callers) {
  struct Hit {
    Statement statement;
    OrderedMap<std::string, int64_t> jobs;  // By repository.
  };
  OrderedMap<std::string, Hit> effects;
  for (const auto& [repository, report] : callers) {
    for (const diff::Group& group : report->groups) {
      Statement told = StatementForCaller(group);
      if (told.item.line.spans.empty()) continue;
      Hit& hit = effects[TextOf(told.item.line)];
      hit.statement = std::move(told);
      hit.jobs[repository] += std::ssize(group.jobs());
    }
  }
  std::erase_if(own, [&](const diff::Group& group) {
    const auto is_of_calls = [](const diff::Effect& effect) {
      return std::ranges::all_of(effect.scenarios(),
                                 [](const auto& it) { return it.ends_with(plan::kWorkflowCall); });
    };
    return !effects.empty() && is_of_calls(group.removed) && is_of_calls(group.added) &&
           is_of_calls(group.changed) &&
           effects.Find(TextOf(StatementForCaller(group).item.line)) != nullptr;
  });
  Statements statements = GroupStatements(own);
  for (const auto& entry : effects) {
    Statement statement = entry.second.statement;
    Line hit = {"In "};
    for (const auto& [repository, jobs] : entry.second.jobs)
      hit += {hit.spans.size() > 1 ? ", " : "", Name(repository),
              Faint(absl::StrCat(" (", Count(jobs, "job"), ")"))};
    statement.item.line = hit + Line{": "} + statement.item.line;
    statements.push_back(std::move(statement));
  }
  return statements;
}

Items UnaffectedCallerItems(std::span<const diff::Caller> callers) {
  std::array<std::vector<std::string>, 4> names;
  for (const auto& [repository, report] : callers) {
    const auto is_recomputed = [](const ScenarioDiff& it) { return !it.recomputed.empty(); };
    if (std::ranges::any_of(report->scenarios, is_recomputed)) {
      names[2].push_back(repository);
    } else if (!report->definitions.actions.empty()) {
      names[3].push_back(repository);
    } else if (!report->has_changes()) {
      names[report->definitions.edited_workflows.empty() ? 0 : 1].push_back(repository);
    }
  }
  constexpr std::array kWords = {
      "Not affected: ", "These call an edited workflow, but run the same jobs: ",
      "Jobs may change, as what decides them was edited, in ",
      "These use an action that is edited or removed: "};
  Items items;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty())
      items.push_back({Line{kWords[i]} + Listed(names[i], kMostLosses) + Line{"."}});
  }
  return items;
}

}  // namespace muster::render
