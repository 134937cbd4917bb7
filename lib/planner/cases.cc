#include "lib/planner/cases.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/source.h"
#include "lib/glob/glob.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {
namespace {

// Empty unless the filter lists plain names alone.
std::vector<std::string> PlainNames(const std::optional<workflow::GlobFilter>& filter) {
  const auto is_plain = [](const glob::Glob& glob) {
    return !glob.negated() && glob.text().find_first_of("*?+[\\") == std::string::npos;
  };
  if (!filter || filter->ignores || !filter->doubtful.empty() ||
      !std::ranges::all_of(filter->globs, is_plain))
    return {};
  return Mapped(filter->globs, &glob::Glob::text);
}

}  // namespace

bool RestsOnCases(const plan::SharedJobs& jobs) {
  expr::Sources sources;
  absl::flat_hash_set<const void*> seen;
  for (const plan::Job& job : jobs) {
    for (const plan::Level& level : job.levels) level.gate.CollectSources(sources, seen);
  }
  return std::ranges::any_of(sources, [](const auto& source) {
    return HasWord("github.ref github.ref_name github.ref_type github.base_ref github.event.action",
                   source->name);
  });
}

std::vector<plan::Scenario> CasesOf(const plan::Scenario& open, const workflow::Trigger& trigger) {
  std::vector<plan::Scenario> cases;
  if (open.event == plan::kPush) {
    for (const std::string& name :
         PlainNames(open.ref == plan::kTagPrefix ? trigger.tags : trigger.branches)) {
      Append(cases.emplace_back(open).context,
             plan::Assignments{{"github.ref", *open.ref + name},
                               {"github.event.ref", *open.ref + name},
                               {"github.ref_name", name}});
    }
  }
  for (const std::string& type : evaluate::ActivityTypes(trigger)) {
    plan::Scenario typed = open;
    typed.activity_type = type;
    // Once it is merged, a pull request has its base for a ref.
    if (open.event == plan::kPullRequest && type != "closed") typed.ref = "refs/pull/";
    const std::vector<std::string> bases =
        plan::IsPullRequest(open.event) ? PlainNames(trigger.branches) : std::vector<std::string>();
    if (bases.empty()) cases.push_back(typed);
    for (const std::string& base : bases) {
      Append(cases.emplace_back(typed).context,
             plan::Assignments{{"github.base_ref", base},
                               {"github.event.pull_request.base.ref", base}});
    }
  }
  return cases.empty() ? std::vector{open} : cases;
}

}  // namespace muster::planner
