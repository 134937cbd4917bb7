#include "lib/checks/reach.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/actions/contexts.h"
#include "lib/actions/glob.h"
#include "lib/actions/run.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/checks/subject.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/knowledge.h"
#include "lib/planner/project.h"

namespace muster::checks {
namespace {

using plan::Scenario;
using Reach = absl::flat_hash_map<const actions::Job*, bool>;

void Note(const actions::Run& run, Reach& reach) {
  // After a failure, what would have run cannot be told.
  for (const actions::Visit& visit : run.visits)
    reach[visit.job] |= !visit.condition.is_false() || run.problems.has_errors();
}

// Empty unless the filter lists plain names alone.
std::vector<std::string> PlainNames(const std::optional<actions::GlobFilter>& filter) {
  const auto is_plain = [](const actions::Glob& glob) {
    return !glob.negated() && glob.text().find_first_of("*?+[\\") == std::string::npos;
  };
  if (!filter || filter->ignores || !std::ranges::all_of(filter->globs, is_plain)) return {};
  return Mapped(filter->globs, &actions::Glob::text);
}

// An open scenario cannot tell that a ref which is 'main' is not 'dev'. Where a trigger allows only
// a few refs or activity types, each gets a scenario of its own.
std::vector<Scenario> Cases(const Scenario& open, const actions::Trigger& trigger) {
  std::vector<Scenario> cases;
  if (open.event == plan::kPush) {
    for (const std::string& name :
         PlainNames(open.ref == plan::kTagPrefix ? trigger.tags : trigger.branches)) {
      Append(cases.emplace_back(open).context,
             plan::Assignments{{"github.ref", *open.ref + name},
                               {"github.event.ref", *open.ref + name},
                               {"github.ref_name", name}});
    }
  }
  for (const std::string& type : actions::ActivityTypes(trigger)) {
    cases.emplace_back(open).activity_type = type;
    // Once it is merged, a pull request has its base for a ref.
    if (open.event == plan::kPullRequest && type != "closed") cases.back().ref = "refs/pull/";
  }
  return cases.empty() ? std::vector{open} : cases;
}

}  // namespace

Reach FindReach(const Subject& subject) {
  Reach reach;
  for (const planner::Plan& plan : subject.plans) {
    for (const actions::Run& run : plan.runs) {
      const auto is_news = [&](const actions::Visit& visit) {
        return !visit.condition.is_false() && !reach[visit.job];
      };
      if (!plan.scenario.open || std::ranges::none_of(run.visits, is_news)) {
        Note(run, reach);
        continue;
      }
      for (const Scenario& scenario :
           Cases(plan.scenario, *run.workflow->On(plan.scenario.event))) {
        planner::CatalogKnowledge knowledge(subject.catalog(), scenario, /*explain=*/false);
        plan::SharedJobs ignored;
        const actions::ScenarioContexts contexts(scenario, subject.project.repository);
        Note(actions::EvaluateRun(*run.workflow, {contexts, knowledge}, ignored), reach);
      }
    }
  }
  return reach;
}

}  // namespace muster::checks
