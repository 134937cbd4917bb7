#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/actions/run.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/checks/check.h"
#include "lib/checks/subject.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/plan/events.h"
#include "lib/planner/project.h"

namespace muster::checks {
namespace {

struct Entry {
  const actions::Workflow* workflow;
  const actions::Lock* lock;
  std::string group;
};

// A scheduled run has the commit of the last push. Any other unknown may tell the two apart.
bool IsSameForBoth(const std::shared_ptr<const expr::Source>& source) {
  return Contains(std::array{"github.sha", "github.ref_protected", "github.workflow_sha",
                             "github.workflow_ref"},
                  source->name) ||
         source->name.starts_with("github.repository");
}

std::vector<Entry> EntriesOf(const planner::Plan& plan) {
  std::vector<Entry> entries;
  for (const actions::Run& run : plan.runs) {
    for (const actions::Lock& lock : run.locks) {
      if (!std::ranges::all_of(expr::SourcesOf(lock.group), IsSameForBoth) ||
          !run.trigger.condition.Implies(lock.entered))
        continue;
      entries.push_back({run.workflow, &lock,
                         absl::StrReplaceAll(FoldCase(expr::Display(lock.group)),
                                             {{"GITHUB.WORKFLOW_REF", run.workflow->path}})});
    }
  }
  return entries;
}

void Run(const Subject& subject, Diagnostics& found) {
  std::vector<Entry> pushes;
  std::vector<Entry> scheduled;
  for (const planner::Plan& plan : subject.plans) {
    if (planner::FollowsDefaultBranch(plan.scenario, subject.project.repository))
      Append(plan.scenario.event == plan::kSchedule ? scheduled : pushes, EntriesOf(plan));
  }
  absl::flat_hash_set<std::string> told;
  for (const Entry& nightly : scheduled) {
    for (const Entry& push : pushes) {
      if (nightly.group != push.group ||
          (!nightly.lock->cancels.is_true() && !push.lock->cancels.is_true()))
        continue;
      const Location& at = nightly.lock->group.origin();
      if (!told.insert(at.ToString()).second) continue;
      found.Warning(
          at,
          absl::StrCat(
              "a scheduled run",
              at.path() == nightly.workflow->path ? "" : " of " + BaseName(nightly.workflow->path),
              " and a push to ", subject.project.repository.default_branch,
              push.workflow == nightly.workflow ? "" : " in " + BaseName(push.workflow->path),
              " get the same concurrency group, so one cancels the other; add ${{ "
              "github.event_name }} to it"));
    }
  }
}

}  // namespace

const Check kScheduleCancelsPush = {
    "schedule-cancels-push", "A scheduled run and a push share a concurrency group that cancels.",
    Run};

}  // namespace muster::checks
