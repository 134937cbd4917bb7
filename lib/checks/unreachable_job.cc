#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/expressions.h"
#include "lib/checks/reach.h"
#include "lib/checks/subject.h"
#include "lib/expr/syntax.h"

namespace muster::checks {
namespace {

using actions::Job;

// Plans are about this repository, and about runs that nobody cancels. Crons have a check of their
// own.
bool IsForOtherCircumstances(const Job& job) {
  if (!job.condition || job.condition->expression == nullptr) return false;
  const auto is_cancelled = [](const expr::Node& node) { return node.IsCallOf("cancelled"); };
  bool other = false;
  int cancels = 0;
  job.condition->expression->Walk([&](const expr::Node& node) {
    const std::string path = absl::StrJoin(node.Path(), ".");
    other |= path.starts_with("github.repository") || path.starts_with("github.event.repository") ||
             path == "github.event.schedule";
    if (is_cancelled(node)) ++cancels;
    if (node.kind == expr::Node::Kind::kNot && is_cancelled(node.operands[0])) --cancels;
  });
  return other || cancels > 0;
}

void Run(const Subject& subject, Diagnostics& found) {
  absl::flat_hash_map<const Job*, bool> runs = FindReach(subject);
  for (const actions::Workflow* workflow : subject.project.library.Usable()) {
    std::vector<bool> cut_off(workflow->jobs.size());
    for (const size_t index : workflow->order) {
      const Job& job = workflow->jobs[index];
      const bool follows =
          std::ranges::any_of(job.needs, [&](size_t need) -> bool { return cut_off[need]; });
      const bool never = runs.contains(&job) && !runs[&job];
      cut_off[index] = never || follows;
      if (!never || follows || IsDisabled(job) || IsForOtherCircumstances(job)) continue;
      found.Warning(
          job.condition ? job.condition->location : job.location,
          absl::StrCat(
              "job ", Quote(job.name), " never runs: ",
              job.needs.empty() ? "its `if` is false" : "it or a job that it needs is skipped",
              " on every event of this workflow (", Enumerate(NamesOf(workflow->triggers)), ")"));
    }
  }
}

}  // namespace

const Check kUnreachableJob = {"unreachable-job", "No scenario can run a job.", Run};

}  // namespace muster::checks
