
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/catalog/facts.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/plan/job.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  if (!inspection.gates) return;
  using Key =
      std::pair<std::string_view, std::string_view>;  // A workflow, and one of its own jobs.
  std::set<Key> awaited;
  std::map<std::string_view, const plan::Job*> gates;
  for (const catalog::RequiredCheck& check : inspection.required_checks) {
    for (const auto& [key, job] : inspection.gates->AwaitedBy(check.name)) {
      awaited.emplace(job->workflow, job->levels[0].job_id);
      if (job->name == check.name && !job->levels[0].needs().empty())
        gates.try_emplace(job->workflow, job);
    }
  }
  for (const auto& [key, job] : inspection.gates->AllJobs()) {
    const auto gate = gates.find(job->workflow);
    const WrittenJob* written = inspection.written.Of(job->levels[0].visit.get());
    if (gate == gates.end() || written == nullptr || written->job->continues_on_error ||
        written->job->checks_status ||
        !awaited.emplace(job->workflow, job->levels[0].job_id).second)
      continue;
    const std::string& gate_id = gate->second->levels[0].job_id;
    const bool follows_gate = Contains(written->workflow->AncestorsOf(*written->job), gate_id,
                                       [&](size_t it) { return written->workflow->jobs[it].name; });
    if (follows_gate) continue;
    found.Note(
        job->source(), {{"job", written->job->name}},
        absl::StrCat("no required check waits for job ", Quote(written->job->name),
                     ", so a pull request can merge while it fails; add it to the `needs` of ",
                     gate_id));
  }
}

}  // namespace

const Check kUnawaitedJob = {"unawaited-job",
                             "No required check waits for a job beside a required gate.",
                             "Add the job to the gate's `needs`, or require it too.", Run};

}  // namespace muster::checks
