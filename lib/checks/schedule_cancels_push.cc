#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/groups.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/plan/definition.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::checks {
namespace {

struct Entry {
  std::string workflow;
  const plan::Concurrency* concurrency;
  std::string group;
};

// A scheduled run has the commit of the last push. Any other unknown may tell the two apart.
bool IsSameForBoth(const std::shared_ptr<const expr::Source>& source) {
  return Contains(std::array{"github.sha", "github.ref_protected", "github.workflow_sha",
                             "github.workflow_ref"},
                  source->name) ||
         source->name.starts_with("github.repository");
}

std::vector<Entry> EntriesOf(const plan::Plan& plan) {
  std::vector<Entry> entries;
  const auto add = [&](const std::string& workflow, const plan::Concurrency& concurrency) {
    if (!std::ranges::all_of(expr::SourcesOf(concurrency.group), IsSameForBoth)) return;
    entries.push_back({workflow, &concurrency,
                       absl::StrReplaceAll(FoldCase(expr::Display(concurrency.group)),
                                           {{"GITHUB.WORKFLOW_REF", workflow}})});
  };
  for (const plan::Run& run : plan.runs) {
    if (run.concurrency != nullptr) add(run.workflow, *run.concurrency);
  }
  for (const plan::Job& job : plan.jobs) {
    if (job.status == plan::Status::kSkipped) continue;
    for (const plan::Level& level : job.levels) {
      if (!level.gate.known() && !plan.RunOf(job.workflow)->starts.Implies(level.gate)) break;
      for (const auto* concurrency : {level.concurrency.get(), level.called_concurrency.get()}) {
        if (concurrency != nullptr) add(job.workflow, *concurrency);
      }
    }
  }
  return entries;
}

void Run(const Inspection& inspection, Sink& found) {
  const std::string& default_branch = inspection.project.repository.default_branch;
  Groups<std::string, Entry> pushes;
  std::vector<Entry> scheduled;
  for (const plan::Plan& plan : inspection.plans) {
    if (plan.scenario.open || !plan.scenario.matrix.empty()) continue;
    if (plan.scenario.event == plan::kSchedule) Append(scheduled, EntriesOf(plan));
    if (plan.scenario.event != plan::kPush || plan.scenario.ref != plan::FullRef(default_branch))
      continue;
    for (const Entry& entry : EntriesOf(plan)) pushes[entry.group].push_back(entry);
  }
  const auto cancels = [](const Entry& entry) {
    return expr::Truth(entry.concurrency->cancels).is_true();
  };
  absl::flat_hash_set<std::string> told;
  for (const Entry& nightly : scheduled) {
    for (const Entry& push : pushes[nightly.group]) {
      const Location& at = nightly.concurrency->group.origin();
      if ((!cancels(nightly) && !cancels(push)) || !told.insert(at.ToString()).second) continue;
      found.Warning(
          at, {{"group", nightly.concurrency->written}},
          absl::StrCat("a scheduled run",
                       at.path() == nightly.workflow ? "" : " of " + BaseName(nightly.workflow),
                       " and a push to ", default_branch,
                       push.workflow == nightly.workflow ? "" : " in " + BaseName(push.workflow),
                       " get the same concurrency group, so one cancels the other; add ${{ "
                       "github.event_name }} to it"));
    }
  }
}

}  // namespace

const Check kScheduleCancelsPush = {
    "schedule-cancels-push", "A scheduled run and a push share a concurrency group that cancels.",
    "A scheduled run has the ref and the commit of the last push to the default branch. Add ${{ "
    "github.event_name }} to the group.",
    Run};

}  // namespace muster::checks
