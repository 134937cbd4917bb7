#include <optional>

#include "absl/strings/str_cat.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/plan/job.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const plan::Job& job : inspection.jobs) {
    if (!job.runner_group.empty() || !job.timeout_location.known()) continue;
    const std::optional<int> limit = job.LimitMinutes();
    if (!limit || limit == job.timeout_minutes) continue;
    found.Note(
        job.timeout_location, {{"minutes", absl::StrCat(*job.timeout_minutes)}},
        absl::StrCat("a timeout of ", *job.timeout_minutes,
                     " minutes is never reached: GitHub stops a job on its hosted runners after ",
                     *limit));
  }
}

}  // namespace

const Check kTimeoutTooLong = {
    "timeout-too-long", "A timeout is longer than a hosted runner allows.",
    "GitHub stops the job at its own limit first. Lower `timeout-minutes`, split the job, or use a "
    "runner that allows more.",
    Run};

}  // namespace muster::checks
