
#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// Any change or any dispatch may have it so. What steps and settings give, Muster cannot tell.
bool CanHappen(const expr::Condition& condition) {
  return expr::AllAre(expr::SourcesOf(condition),
                      {expr::Source::Kind::kChangedFiles, expr::Source::Kind::kInput});
}

// The nearest jobs further up that have an `if` of their own, and so can be skipped.
std::vector<std::string> Suspects(const WrittenJob& written, const plan::Plan& plan,
                                  const plan::Job& job) {
  std::vector<std::string> skipped;
  std::vector<std::string> conditional;
  for (const size_t index : written.workflow->AncestorsOf(*written.job)) {
    const workflow::JobSpec& ancestor = written.workflow->jobs[index];
    if (!ancestor.condition || Contains(written.job->needs, index)) continue;
    const bool is_reached =
        Contains(plan.RunOf(job.workflow)->visits, ancestor.definition, &plan::Visit::definition);
    if (!is_reached || !ancestor.checks_status)
      (is_reached ? conditional : skipped).push_back(ancestor.name);
  }
  return skipped.empty() ? conditional : skipped;
}

// Null if the level's job is not. Short of what is `certain`, a job with no `if` is taken to be
// meant to run with its needs.
const WrittenJob* PassedOver(const Inspection& inspection, const plan::Level& level, bool certain) {
  const WrittenJob* written =
      level.passed_over.is_false() ? nullptr : inspection.written.Of(level.visit.get());
  if (written == nullptr) return nullptr;
  const bool counts = certain ? CanHappen(level.passed_over) : !written->job->condition;
  return counts ? written : nullptr;
}

void Report(const Inspection& inspection, bool certain,
            absl::flat_hash_set<const WrittenJob*>& told, Sink& found) {
  for (const plan::Plan& plan : inspection.plans) {
    if (plan.scenario.open) continue;
    for (const plan::Job& job : plan.jobs) {
      for (const plan::Level& level : job.levels) {
        const WrittenJob* written = PassedOver(inspection, level, certain);
        if (written == nullptr || !told.insert(written).second) continue;
        const std::vector<std::string> suspects = Suspects(*written, plan, job);
        if (suspects.empty()) continue;
        found.Warning(written->job->definition->needs_location, {{"job", level.job_id}},
                      absl::StrCat("on ", plan.scenario.name, ", job ", Quote(level.job_id),
                                   " is skipped with ", Enumerate(suspects, 3),
                                   " further up, though all that it needs succeeds; add "
                                   "`!cancelled() && !failure()` to its `if`"));
      }
    }
  }
}

void Run(const Inspection& inspection, Sink& found) {
  const auto is_passed_over = [](const plan::Job& job) {
    return !std::ranges::all_of(job.levels, &expr::Condition::is_false, &plan::Level::passed_over);
  };
  if (std::ranges::none_of(inspection.jobs, is_passed_over)) return;
  absl::flat_hash_set<const WrittenJob*> told;
  for (const bool certain : {true, false}) Report(inspection, certain, told, found);
}

}  // namespace

const Check kSkippedThroughAlways = {
    "skipped-through-always",
    "A skip passes through a job with always(), and skips the jobs after it.",
    "A job with no status function in its `if` is skipped if any job before it is, however far up. "
    "Give it `if: ${{ !cancelled() && !failure() }}`.",
    Run};

}  // namespace muster::checks
