#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/base/groups.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/checks/check.h"
#include "lib/checks/concurrency_holders.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/source.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::checks {
namespace {

using Kind = expr::Source::Kind;

struct Entry {
  Holder holder;
  const plan::Plan* plan;
};

// A scheduled run has the commit of the last push.
std::vector<Entry> EntriesOf(const plan::Plan& plan) {
  std::vector<Entry> entries;
  for (Holder& holder : HoldersOf(plan)) {
    const auto is_sure = [&](const plan::Level& it) { return holder.run->starts.Implies(it.gate); };
    if (expr::AllAre(holder.sources(),
                     {Kind::kRepository, Kind::kWorkflow, Kind::kRef, Kind::kCommit}) &&
        (holder.job == nullptr ||
         std::ranges::all_of(std::span(holder.job->levels).first(holder.level + 1), is_sure)))
      entries.push_back({std::move(holder), &plan});
  }
  return entries;
}

// The calls that lead to `workflow` are no part of it.
std::set<std::string> WorkOf(const Entry& entry, std::string_view workflow) {
  std::set<std::string> work;
  for (const plan::Job& job : entry.plan->jobs) {
    const bool is_held =
        entry.holder.job == nullptr || entry.holder.job->levels[0].job_id == job.levels[0].job_id;
    if (job.workflow != entry.holder.run->workflow || job.status == plan::Status::kSkipped ||
        !is_held)
      continue;
    const auto own = std::ranges::find(job.levels, workflow,
                                       [](const plan::Level& it) { return it.location.path(); });
    work.insert(own == job.levels.end() ? job.Id()
                                        : plan::Job{.levels = {own, job.levels.end()}}.Id());
  }
  return work;
}

void Report(const Entry& nightly, const Entry& push, const std::string& default_branch,
            Sink& found) {
  const std::string& workflow = nightly.holder.run->workflow;
  const Location& at = nightly.holder.location();
  const std::string& pushed = push.holder.run->workflow;
  const bool loses_nothing = WorkOf(nightly, pushed) == WorkOf(push, pushed);
  found.Report(
      loses_nothing ? Severity::kNote : Severity::kWarning, at,
      {{"group", nightly.holder.concurrency->written}},
      absl::StrCat("a scheduled run", at.path() == workflow ? "" : " of " + BaseName(workflow),
                   " and a push to ", default_branch,
                   pushed == workflow ? "" : " in " + BaseName(pushed),
                   " get the same concurrency group, so one cancels the other",
                   loses_nothing ? "" : ", though their jobs differ",
                   "; add ${{ github.event_name }} to it"));
}

void Run(const Inspection& inspection, Sink& found) {
  const std::string& default_branch = inspection.project.repository.default_branch;
  Groups<std::string, Entry> pushes;
  for (const plan::Plan& plan : inspection.plans) {
    if (plan.scenario.open || plan.scenario.event != plan::kPush ||
        plan.scenario.ref != plan::FullRef(default_branch))
      continue;
    for (const Entry& entry : EntriesOf(plan)) pushes[entry.holder.group].push_back(entry);
  }
  absl::flat_hash_set<std::string> told;
  for (const plan::Plan& plan : inspection.plans) {
    if (plan.scenario.open || plan.scenario.event != plan::kSchedule || pushes.empty()) continue;
    for (const Entry& nightly : EntriesOf(plan)) {
      for (const Entry& push : pushes[nightly.holder.group]) {
        if ((nightly.holder.cancels() || push.holder.cancels()) &&
            told.insert(nightly.holder.location().ToString()).second)
          Report(nightly, push, default_branch, found);
      }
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
